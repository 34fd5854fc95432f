; The bodies of the functions that native/primitives.py and native/bits.py declare.

declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @playout_yield()
declare i32 @playout_madvise(i64, i64, i32)

define linkonce_odr void @playout_lock(i64 %address) alwaysinline {
  %flag = inttoptr i64 %address to ptr
  %was = atomicrmw xchg ptr %flag, i8 1 acquire
  %taken = icmp eq i8 %was, 0
  br i1 %taken, label %done, label %busy
busy:
  call void @playout_wait_for_lock(ptr %flag)
  br label %done
done:
  ret void
}

define linkonce_odr void @playout_wait_for_lock(ptr %flag) noinline cold {
start:
  br label %look
look:
  %spins = phi i64 [0, %start], [%more, %count], [0, %rest], [%spins, %take]
  %now = load atomic i8, ptr %flag monotonic, align 1
  %free = icmp eq i8 %now, 0
  br i1 %free, label %take, label %count
take:
  %was = atomicrmw xchg ptr %flag, i8 1 acquire
  %taken = icmp eq i8 %was, 0
  br i1 %taken, label %done, label %look
count:
  call void @playout_pause()
  %more = add i64 %spins, 1
  %patient = icmp ult i64 %more, 100
  br i1 %patient, label %look, label %rest
rest:
  call i32 @playout_yield()
  br label %look
done:
  ret void
}

define linkonce_odr void @playout_give_way() noinline {
  call i32 @playout_yield()
  ret void
}

define linkonce_odr void @playout_unlock(i64 %address) alwaysinline {
  %flag = inttoptr i64 %address to ptr
  store atomic i8 0, ptr %flag release, align 1
  ret void
}

define linkonce_odr void @playout_publish(i64 %address, i64 %value) alwaysinline {
  %word = inttoptr i64 %address to ptr
  store atomic i64 %value, ptr %word release, align 8
  ret void
}

define linkonce_odr i64 @playout_acquire(i64 %address) alwaysinline {
  %word = inttoptr i64 %address to ptr
  %value = load atomic i64, ptr %word acquire, align 8
  ret i64 %value
}

define linkonce_odr void @playout_order_reads() alwaysinline {
  fence acquire
  ret void
}

define linkonce_odr i64 @playout_call(i64 %address, i64 %argument) alwaysinline {
  %function = inttoptr i64 %address to ptr
  %result = call i64 %function(i64 %argument)
  ret i64 %result
}

define linkonce_odr i64 @playout_reserve(i64 %size) {
  %memory = call ptr @malloc(i64 %size)
  %address = ptrtoint ptr %memory to i64
  %large = icmp uge i64 %size, 4194304
  br i1 %large, label %advise, label %done
advise:
  %page = and i64 %address, -4096
  call i32 @playout_madvise(i64 %page, i64 %size, i32 14) ; MADV_HUGEPAGE
  br label %done
done:
  ret i64 %address
}

define linkonce_odr void @playout_release(i64 %address) {
  %memory = inttoptr i64 %address to ptr
  call void @free(ptr %memory)
  ret void
}

define linkonce_odr void @playout_copy_bytes(i64 %target, i64 %source, i64 %size) alwaysinline {
  %to = inttoptr i64 %target to ptr
  %from = inttoptr i64 %source to ptr
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  ret void
}

define linkonce_odr void @playout_clear_bytes(i64 %target, i64 %size) alwaysinline {
  %to = inttoptr i64 %target to ptr
  call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 %size, i1 false)
  ret void
}

define linkonce_odr void @playout_prefetch(i64 %address) alwaysinline {
  %line = inttoptr i64 %address to ptr
  call void @llvm.prefetch.p0(ptr %line, i32 0, i32 3, i32 1)
  ret void
}

define linkonce_odr i64 @playout_scramble(i64 %state) alwaysinline {
  %other = xor i64 %state, u0xE7037ED1A0B428DB
  %a = zext i64 %state to i128
  %b = zext i64 %other to i128
  %product = mul i128 %a, %b
  %high = lshr i128 %product, 64
  %folded = xor i128 %product, %high
  %bits = trunc i128 %folded to i64
  ret i64 %bits
}

define linkonce_odr i64 @playout_lowest_bit(i64 %bits) alwaysinline {
  %position = call i64 @llvm.cttz.i64(i64 %bits, i1 true)
  ret i64 %position
}

define linkonce_odr i64 @playout_scale_down(i64 %bits, i64 %limit) alwaysinline {
  %a = zext i64 %bits to i128
  %b = zext i64 %limit to i128
  %product = mul i128 %a, %b
  %high = lshr i128 %product, 64
  %result = trunc i128 %high to i64
  ret i64 %result
}

; PCG64's next 64 bits and next double, which NumPy's distributions call back to draw.
define linkonce_odr i64 @playout_pcg_word(ptr %words) {
  %former = load i128, ptr %words, align 8
  %increment_field = getelementptr i8, ptr %words, i64 16
  %increment = load i128, ptr %increment_field, align 8
  %product = mul i128 %former, u0x2360ED051FC65DA44385DF649FCCF645
  %state = add i128 %product, %increment
  store i128 %state, ptr %words, align 8
  %shifted = lshr i128 %state, 64
  %high = trunc i128 %shifted to i64
  %low = trunc i128 %state to i64
  %mixed = xor i64 %high, %low
  %turns = lshr i64 %high, 58
  %word = call i64 @llvm.fshr.i64(i64 %mixed, i64 %mixed, i64 %turns)
  ret i64 %word
}

define linkonce_odr double @playout_pcg_fraction(ptr %words) {
  %word = call i64 @playout_pcg_word(ptr %words)
  %digits = lshr i64 %word, 11
  %whole = uitofp i64 %digits to double
  %fraction = fmul double %whole, 0x3CA0000000000000
  ret double %fraction
}
