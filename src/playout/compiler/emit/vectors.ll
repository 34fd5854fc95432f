; The bodies of the functions that native/vectors.py declares. LLVM splits these wide vectors into as many
; of the processor's own as it takes. No count is 0.

declare <64 x float> @llvm.fmuladd.v64f32(<64 x float>, <64 x float>, <64 x float>)
declare <32 x float> @llvm.fmuladd.v32f32(<32 x float>, <32 x float>, <32 x float>)
declare float @llvm.vector.reduce.fadd.v32f32(float, <32 x float>)

define linkonce_odr ptr @playout_cell(i64 %vector, i64 %column) alwaysinline {
  %start = inttoptr i64 %vector to ptr
  %cell = getelementptr float, ptr %start, i64 %column
  ret ptr %cell
}

define linkonce_odr ptr @playout_word(i64 %array, i64 %place) alwaysinline {
  %start = inttoptr i64 %array to ptr
  %word = getelementptr i64, ptr %start, i64 %place
  ret ptr %word
}

define linkonce_odr ptr @playout_row_cell(i64 %table, i64 %rows, i64 %place, i64 %width, i64 %column) alwaysinline {
  %word = call ptr @playout_word(i64 %rows, i64 %place)
  %row = load i64, ptr %word
  %first = mul i64 %row, %width
  %offset = add i64 %first, %column
  %cell = call ptr @playout_cell(i64 %table, i64 %offset)
  ret ptr %cell
}

define linkonce_odr <64 x float> @playout_spread_scale(i64 %scales, i64 %place) alwaysinline {
  %word = call ptr @playout_word(i64 %scales, i64 %place)
  %wide = load double, ptr %word
  %scale = fptrunc double %wide to float
  %one = insertelement <64 x float> poison, float %scale, i64 0
  %all = shufflevector <64 x float> %one, <64 x float> poison, <64 x i32> zeroinitializer
  ret <64 x float> %all
}

define linkonce_odr void @playout_sum_rows(i64 %target, i64 %table, i64 %rows, i64 %count, i64 %width) noinline {
start:
  br label %block
block:
  %column = phi i64 [0, %start], [%next_column, %store]
  br label %row
row:
  %place = phi i64 [0, %block], [%next, %row]
  %sum = phi <64 x float> [zeroinitializer, %block], [%more, %row]
  %cell = call ptr @playout_row_cell(i64 %table, i64 %rows, i64 %place, i64 %width, i64 %column)
  %weights = load <64 x float>, ptr %cell, align 4
  %more = fadd <64 x float> %sum, %weights
  %next = add i64 %place, 1
  %again = icmp slt i64 %next, %count
  br i1 %again, label %row, label %store
store:
  %positive = fcmp ogt <64 x float> %more, zeroinitializer
  %kept = select <64 x i1> %positive, <64 x float> %more, <64 x float> zeroinitializer
  %out = call ptr @playout_cell(i64 %target, i64 %column)
  store <64 x float> %kept, ptr %out, align 4
  %next_column = add i64 %column, 64
  %further = icmp slt i64 %next_column, %width
  br i1 %further, label %block, label %done
done:
  ret void
}

define linkonce_odr void @playout_dot_rows(i64 %results, i64 %table, i64 %rows, i64 %count, i64 %vector, i64 %width) noinline {
start:
  br label %row
row:
  %place = phi i64 [0, %start], [%next, %store]
  br label %block
block:
  %column = phi i64 [0, %row], [%next_column, %block]
  %sum = phi <32 x float> [zeroinitializer, %row], [%more, %block]
  %cell = call ptr @playout_row_cell(i64 %table, i64 %rows, i64 %place, i64 %width, i64 %column)
  %weights = load <32 x float>, ptr %cell, align 4
  %source = call ptr @playout_cell(i64 %vector, i64 %column)
  %numbers = load <32 x float>, ptr %source, align 4
  %more = call <32 x float> @llvm.fmuladd.v32f32(<32 x float> %weights, <32 x float> %numbers, <32 x float> %sum)
  %next_column = add i64 %column, 32
  %further = icmp slt i64 %next_column, %width
  br i1 %further, label %block, label %store
store:
  %total = call reassoc float @llvm.vector.reduce.fadd.v32f32(float -0.0, <32 x float> %more)
  %wide = fpext float %total to double
  %out = call ptr @playout_word(i64 %results, i64 %place)
  store double %wide, ptr %out
  %next = add i64 %place, 1
  %again = icmp slt i64 %next, %count
  br i1 %again, label %row, label %done
done:
  ret void
}

define linkonce_odr void @playout_mix_rows(i64 %target, i64 %table, i64 %rows, i64 %count, i64 %scales, i64 %mask, i64 %width) noinline {
start:
  br label %block
block:
  %column = phi i64 [0, %start], [%next_column, %store]
  br label %row
row:
  %place = phi i64 [0, %block], [%next, %row]
  %sum = phi <64 x float> [zeroinitializer, %block], [%more, %row]
  %cell = call ptr @playout_row_cell(i64 %table, i64 %rows, i64 %place, i64 %width, i64 %column)
  %weights = load <64 x float>, ptr %cell, align 4
  %scale = call <64 x float> @playout_spread_scale(i64 %scales, i64 %place)
  %more = call <64 x float> @llvm.fmuladd.v64f32(<64 x float> %weights, <64 x float> %scale, <64 x float> %sum)
  %next = add i64 %place, 1
  %again = icmp slt i64 %next, %count
  br i1 %again, label %row, label %store
store:
  %source = call ptr @playout_cell(i64 %mask, i64 %column)
  %numbers = load <64 x float>, ptr %source, align 4
  %positive = fcmp ogt <64 x float> %numbers, zeroinitializer
  %kept = select <64 x i1> %positive, <64 x float> %more, <64 x float> zeroinitializer
  %out = call ptr @playout_cell(i64 %target, i64 %column)
  store <64 x float> %kept, ptr %out, align 4
  %next_column = add i64 %column, 64
  %further = icmp slt i64 %next_column, %width
  br i1 %further, label %block, label %done
done:
  ret void
}

define linkonce_odr void @playout_add_to_rows(i64 %table, i64 %rows, i64 %count, i64 %scales, i64 %stride, i64 %vector, i64 %width) noinline {
start:
  br label %block
block:
  %column = phi i64 [0, %start], [%next_column, %finished]
  %source = call ptr @playout_cell(i64 %vector, i64 %column)
  %numbers = load <64 x float>, ptr %source, align 4
  br label %row
row:
  %place = phi i64 [0, %block], [%next, %row]
  %cell = call ptr @playout_row_cell(i64 %table, i64 %rows, i64 %place, i64 %width, i64 %column)
  %weights = load <64 x float>, ptr %cell, align 4
  %which = mul i64 %place, %stride
  %scale = call <64 x float> @playout_spread_scale(i64 %scales, i64 %which)
  %changed = call <64 x float> @llvm.fmuladd.v64f32(<64 x float> %numbers, <64 x float> %scale, <64 x float> %weights)
  store <64 x float> %changed, ptr %cell, align 4
  %next = add i64 %place, 1
  %again = icmp slt i64 %next, %count
  br i1 %again, label %row, label %finished
finished:
  %next_column = add i64 %column, 64
  %further = icmp slt i64 %next_column, %width
  br i1 %further, label %block, label %done
done:
  ret void
}
