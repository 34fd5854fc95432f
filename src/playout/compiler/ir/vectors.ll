; The bodies of the functions that native/vectors.py declares. LLVM splits these wide vectors into as many
; of the processor's own as it takes. Only `add_rows` takes a count of 0.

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

define linkonce_odr ptr @playout_rounded_cell(i64 %vector, i64 %column) alwaysinline {
  %start = inttoptr i64 %vector to ptr
  %cell = getelementptr i16, ptr %start, i64 %column
  ret ptr %cell
}

define linkonce_odr ptr @playout_rounded_row(i64 %table, i64 %rows, i64 %place, i64 %width) alwaysinline {
  %word = call ptr @playout_word(i64 %rows, i64 %place)
  %row = load i64, ptr %word
  %first = mul i64 %row, %width
  %cell = call ptr @playout_rounded_cell(i64 %table, i64 %first)
  ret ptr %cell
}

define linkonce_odr void @playout_add_rows(i64 %sums, i64 %positive, i64 %table, i64 %rows, i64 %factors, i64 %count, i64 %width) noinline {
start:
  %any = icmp sgt i64 %count, 0
  br label %block
block:
  %column = phi i64 [0, %start], [%next_column, %store]
  %kept = call ptr @playout_rounded_cell(i64 %sums, i64 %column)
  %before = load <128 x i16>, ptr %kept, align 64
  br i1 %any, label %row, label %store
row:
  %place = phi i64 [0, %block], [%next, %row]
  %sum = phi <128 x i16> [%before, %block], [%more, %row]
  %first = call ptr @playout_rounded_row(i64 %table, i64 %rows, i64 %place, i64 %width)
  %cell = getelementptr i16, ptr %first, i64 %column
  %weights = load <128 x i16>, ptr %cell, align 64
  %word = call ptr @playout_word(i64 %factors, i64 %place)
  %long = load i64, ptr %word
  %factor = trunc i64 %long to i16
  %one = insertelement <128 x i16> poison, i16 %factor, i64 0
  %all = shufflevector <128 x i16> %one, <128 x i16> poison, <128 x i32> zeroinitializer
  %change = mul <128 x i16> %weights, %all
  %more = add <128 x i16> %sum, %change
  %next = add i64 %place, 1
  %again = icmp slt i64 %next, %count
  br i1 %again, label %row, label %store
store:
  %after = phi <128 x i16> [%before, %block], [%more, %row]
  store <128 x i16> %after, ptr %kept, align 64
  %clipped = call <128 x i16> @llvm.smax.v128i16(<128 x i16> %after, <128 x i16> zeroinitializer)
  %out = call ptr @playout_rounded_cell(i64 %positive, i64 %column)
  store <128 x i16> %clipped, ptr %out, align 64
  %next_column = add i64 %column, 128
  %further = icmp slt i64 %next_column, %width
  br i1 %further, label %block, label %done
done:
  ret void
}

; On x86 this shape becomes one instruction that multiplies and adds pairs.
define linkonce_odr <16 x i32> @playout_add_products(<16 x i32> %sum, ptr %row, i64 %column, <32 x i16> %numbers) alwaysinline {
  %cell = getelementptr i16, ptr %row, i64 %column
  %weights = load <32 x i16>, ptr %cell, align 64
  %left = sext <32 x i16> %weights to <32 x i32>
  %right = sext <32 x i16> %numbers to <32 x i32>
  %products = mul <32 x i32> %left, %right
  %even = shufflevector <32 x i32> %products, <32 x i32> poison, <16 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14, i32 16, i32 18, i32 20, i32 22, i32 24, i32 26, i32 28, i32 30>
  %odd = shufflevector <32 x i32> %products, <32 x i32> poison, <16 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15, i32 17, i32 19, i32 21, i32 23, i32 25, i32 27, i32 29, i32 31>
  %pairs = add <16 x i32> %even, %odd
  %more = add <16 x i32> %sum, %pairs
  ret <16 x i32> %more
}

; Four numbers with the same total as these sixteen.
define linkonce_odr <4 x i32> @playout_fold_quarters(<16 x i32> %sum) alwaysinline {
  %low = shufflevector <16 x i32> %sum, <16 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %high = shufflevector <16 x i32> %sum, <16 x i32> poison, <8 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %half = add <8 x i32> %low, %high
  %first = shufflevector <8 x i32> %half, <8 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %second = shufflevector <8 x i32> %half, <8 x i32> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %quarter = add <4 x i32> %first, %second
  ret <4 x i32> %quarter
}

define linkonce_odr <4 x i32> @playout_add_neighbours(<4 x i32> %left, <4 x i32> %right) alwaysinline {
  %even = shufflevector <4 x i32> %left, <4 x i32> %right, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <4 x i32> %left, <4 x i32> %right, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %sum = add <4 x i32> %even, %odd
  ret <4 x i32> %sum
}

define linkonce_odr void @playout_dot_rows(i64 %results, i64 %table, i64 %rows, i64 %count, i64 %vector, i64 %width) noinline {
start:
  br label %four
four:
  %place = phi i64 [0, %start], [%next, %store]
  %place1 = add i64 %place, 1
  %place2 = add i64 %place, 2
  %place3 = add i64 %place, 3
  %row0 = call ptr @playout_rounded_row(i64 %table, i64 %rows, i64 %place, i64 %width)
  %row1 = call ptr @playout_rounded_row(i64 %table, i64 %rows, i64 %place1, i64 %width)
  %row2 = call ptr @playout_rounded_row(i64 %table, i64 %rows, i64 %place2, i64 %width)
  %row3 = call ptr @playout_rounded_row(i64 %table, i64 %rows, i64 %place3, i64 %width)
  br label %block
block:
  %column = phi i64 [0, %four], [%next_column, %block]
  %sum0 = phi <16 x i32> [zeroinitializer, %four], [%more0, %block]
  %sum1 = phi <16 x i32> [zeroinitializer, %four], [%more1, %block]
  %sum2 = phi <16 x i32> [zeroinitializer, %four], [%more2, %block]
  %sum3 = phi <16 x i32> [zeroinitializer, %four], [%more3, %block]
  %source = call ptr @playout_rounded_cell(i64 %vector, i64 %column)
  %numbers = load <32 x i16>, ptr %source, align 64
  %more0 = call <16 x i32> @playout_add_products(<16 x i32> %sum0, ptr %row0, i64 %column, <32 x i16> %numbers)
  %more1 = call <16 x i32> @playout_add_products(<16 x i32> %sum1, ptr %row1, i64 %column, <32 x i16> %numbers)
  %more2 = call <16 x i32> @playout_add_products(<16 x i32> %sum2, ptr %row2, i64 %column, <32 x i16> %numbers)
  %more3 = call <16 x i32> @playout_add_products(<16 x i32> %sum3, ptr %row3, i64 %column, <32 x i16> %numbers)
  %next_column = add i64 %column, 32
  %further = icmp slt i64 %next_column, %width
  br i1 %further, label %block, label %store
store:
  %quarter0 = call <4 x i32> @playout_fold_quarters(<16 x i32> %more0)
  %quarter1 = call <4 x i32> @playout_fold_quarters(<16 x i32> %more1)
  %quarter2 = call <4 x i32> @playout_fold_quarters(<16 x i32> %more2)
  %quarter3 = call <4 x i32> @playout_fold_quarters(<16 x i32> %more3)
  %left = call <4 x i32> @playout_add_neighbours(<4 x i32> %quarter0, <4 x i32> %quarter1)
  %right = call <4 x i32> @playout_add_neighbours(<4 x i32> %quarter2, <4 x i32> %quarter3)
  %totals = call <4 x i32> @playout_add_neighbours(<4 x i32> %left, <4 x i32> %right)
  %real = sitofp <4 x i32> %totals to <4 x double>
  %scaled = fmul <4 x double> %real, splat (double 9.5367431640625e-07) ; 1 / 1024 / 1024
  %out = call ptr @playout_word(i64 %results, i64 %place)
  store <4 x double> %scaled, ptr %out, align 8
  %next = add i64 %place, 4
  %again = icmp slt i64 %next, %count
  br i1 %again, label %four, label %done
done:
  ret void
}

define linkonce_odr void @playout_unround_row(i64 %target, i64 %source, i64 %width) noinline {
start:
  br label %block
block:
  %column = phi i64 [0, %start], [%next_column, %block]
  %cell = call ptr @playout_rounded_cell(i64 %source, i64 %column)
  %rounded = load <32 x i16>, ptr %cell, align 64
  %real = sitofp <32 x i16> %rounded to <32 x float>
  %scaled = fmul <32 x float> %real, splat (float 9.765625e-04) ; 1 / 1024
  %out = call ptr @playout_cell(i64 %target, i64 %column)
  store <32 x float> %scaled, ptr %out, align 64
  %next_column = add i64 %column, 32
  %further = icmp slt i64 %next_column, %width
  br i1 %further, label %block, label %done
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

define linkonce_odr void @playout_move_into_row(i64 %target, i64 %source, i64 %width) noinline {
start:
  br label %block
block:
  %column = phi i64 [0, %start], [%next_column, %block]
  %from = call ptr @playout_cell(i64 %source, i64 %column)
  %to = call ptr @playout_cell(i64 %target, i64 %column)
  %more = load <32 x float>, ptr %from, align 64
  %before = load <32 x float>, ptr %to, align 64
  %sum = fadd <32 x float> %before, %more
  store <32 x float> %sum, ptr %to, align 64
  store <32 x float> zeroinitializer, ptr %from, align 64
  %next_column = add i64 %column, 32
  %further = icmp slt i64 %next_column, %width
  br i1 %further, label %block, label %done
done:
  ret void
}

define linkonce_odr <16 x float> @playout_setting(i64 %settings, i64 %place) alwaysinline {
  %word = call ptr @playout_word(i64 %settings, i64 %place)
  %wide = load double, ptr %word
  %value = fptrunc double %wide to float
  %one = insertelement <16 x float> poison, float %value, i64 0
  %all = shufflevector <16 x float> %one, <16 x float> poison, <16 x i32> zeroinitializer
  ret <16 x float> %all
}

; A running mean. The tiny term keeps that of a dead unit from becoming denormal, which is slow.
define linkonce_odr <16 x float> @playout_follow(ptr %cell, <16 x float> %news, <16 x float> %share) alwaysinline {
  %before = load <16 x float>, ptr %cell, align 64
  %raised = fadd <16 x float> %news, splat (float 0x3CB0000000000000) ; 2 ** -52
  %gap = fsub <16 x float> %raised, %before
  %change = fmul <16 x float> %gap, %share
  %after = fadd <16 x float> %before, %change
  store <16 x float> %after, ptr %cell, align 64
  ret <16 x float> %after
}

define linkonce_odr void @playout_adam_row(i64 %weights, i64 %rounded, i64 %moments, i64 %slopes, i64 %settings, i64 %width) noinline {
start:
  %rate = call <16 x float> @playout_setting(i64 %settings, i64 0)
  %keeping = call <16 x float> @playout_setting(i64 %settings, i64 1)
  %mean_share = call <16 x float> @playout_setting(i64 %settings, i64 2)
  %square_share = call <16 x float> @playout_setting(i64 %settings, i64 3)
  br label %block
block:
  %column = phi i64 [0, %start], [%next_column, %block]
  %slope_cell = call ptr @playout_cell(i64 %slopes, i64 %column)
  %slope = load <16 x float>, ptr %slope_cell, align 64
  store <16 x float> zeroinitializer, ptr %slope_cell, align 64
  %mean_cell = call ptr @playout_cell(i64 %moments, i64 %column)
  %mean = call <16 x float> @playout_follow(ptr %mean_cell, <16 x float> %slope, <16 x float> %mean_share)
  %square_cell = getelementptr float, ptr %mean_cell, i64 %width
  %squared = fmul <16 x float> %slope, %slope
  %square = call <16 x float> @playout_follow(ptr %square_cell, <16 x float> %squared, <16 x float> %square_share)
  %size = call <16 x float> @llvm.sqrt.v16f32(<16 x float> %square)
  %direction = fdiv <16 x float> %mean, %size
  %step = fmul <16 x float> %direction, %rate
  %cell = call ptr @playout_cell(i64 %weights, i64 %column)
  %before = load <16 x float>, ptr %cell, align 64
  %kept = fmul <16 x float> %before, %keeping
  %moved = fadd <16 x float> %kept, %step
  %magnitude = call <16 x float> @llvm.fabs.v16f32(<16 x float> %moved)
  %fits = fcmp olt <16 x float> %magnitude, splat (float 31.0)
  %after = select <16 x i1> %fits, <16 x float> %moved, <16 x float> %kept
  store <16 x float> %after, ptr %cell, align 64
  %scaled = fmul <16 x float> %after, splat (float 1024.0)
  %half = call <16 x float> @llvm.copysign.v16f32(<16 x float> splat (float 0.5), <16 x float> %after)
  %nudged = fadd <16 x float> %scaled, %half
  %whole = fptosi <16 x float> %nudged to <16 x i16>
  %out = call ptr @playout_rounded_cell(i64 %rounded, i64 %column)
  store <16 x i16> %whole, ptr %out, align 32
  %next_column = add i64 %column, 16
  %further = icmp slt i64 %next_column, %width
  br i1 %further, label %block, label %done
done:
  ret void
}
