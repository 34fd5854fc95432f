; The bodies of the functions that primitives.py and bits.py declare.

declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @playout_yield()
declare i32 @playout_madvise(i64, i64, i32)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare i64 @llvm.ctpop.i64(i64)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)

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
  %more = add i64 %spins, 1
  %patient = icmp ult i64 %more, 4000
  br i1 %patient, label %look, label %rest
rest:
  call i32 @playout_yield()
  br label %look
done:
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

define linkonce_odr i64 @playout_scale_down(i64 %bits, i64 %limit) alwaysinline {
  %a = zext i64 %bits to i128
  %b = zext i64 %limit to i128
  %product = mul i128 %a, %b
  %high = lshr i128 %product, 64
  %result = trunc i128 %high to i64
  ret i64 %result
}

; A binary search, which LLVM unrolls: step over the lower half whenever it has too few bits.
define linkonce_odr i64 @playout_find_bit(i64 %bits, i64 %n) alwaysinline {
start:
  br label %halve
halve:
  %width = phi i64 [32, %start], [%half, %halve]
  %from = phi i64 [0, %start], [%position, %halve]
  %wanted = phi i64 [%n, %start], [%still_wanted, %halve]
  %rest = lshr i64 %bits, %from
  %excess = sub i64 64, %width
  %lower = shl i64 %rest, %excess
  %count = call i64 @llvm.ctpop.i64(i64 %lower)
  %beyond = icmp uge i64 %wanted, %count
  %mask = sext i1 %beyond to i64
  %passed = and i64 %count, %mask
  %step = and i64 %width, %mask
  %still_wanted = sub i64 %wanted, %passed
  %position = add i64 %from, %step
  %half = lshr i64 %width, 1
  %last = icmp eq i64 %half, 0
  br i1 %last, label %done, label %halve
done:
  %total = call i64 @llvm.ctpop.i64(i64 %bits)
  %exists = icmp ult i64 %n, %total
  %result = select i1 %exists, i64 %position, i64 64
  ret i64 %result
}

; Scratch memory: each thread has one region, laid out as scratch.py declares it. Allocating moves `top`.

%Scratch = type { ptr, ptr, ptr, ptr, ptr, ptr, ptr } ; top, base, end, finalizers, replaced, error, stack
%Finalizer = type { ptr, ptr, ptr }                    ; next, function, argument
%Replaced = type { ptr, i64, i64, i64, ptr }           ; next, address, size, depth, former contents

@playout_scratch_key = external global i8
; The answer never changes while native code runs, so it may be asked once for a whole playout.
declare ptr @PyThread_tss_get(ptr) nounwind willreturn speculatable memory(none)

define linkonce_odr ptr @playout_scratch() alwaysinline {
  %scratch = call ptr @PyThread_tss_get(ptr @playout_scratch_key)
  ret ptr %scratch
}

define linkonce_odr ptr @playout_allocate(i64 %size) alwaysinline {
  %scratch = call ptr @playout_scratch()
  %top = load ptr, ptr %scratch
  %end_field = getelementptr %Scratch, ptr %scratch, i32 0, i32 2
  %end = load ptr, ptr %end_field
  %from = ptrtoint ptr %top to i64
  %to = ptrtoint ptr %end to i64
  %room = sub i64 %to, %from
  %fits = icmp ule i64 %size, %room
  br i1 %fits, label %take, label %full
take:
  %padded = add i64 %size, 31
  %aligned = and i64 %padded, -32
  %next = getelementptr i8, ptr %top, i64 %aligned
  store ptr %next, ptr %scratch
  ret ptr %top
full:
  ret ptr null
}

define linkonce_odr void @playout_reset_scratch() alwaysinline {
start:
  %scratch = call ptr @playout_scratch()
  %base_field = getelementptr %Scratch, ptr %scratch, i32 0, i32 1
  %base = load ptr, ptr %base_field
  %top = load ptr, ptr %scratch
  %unused = icmp eq ptr %top, %base
  br i1 %unused, label %done, label %reset
reset:
  store ptr %base, ptr %scratch
  %replaced = getelementptr %Scratch, ptr %scratch, i32 0, i32 4
  store ptr null, ptr %replaced
  %finalizers = getelementptr %Scratch, ptr %scratch, i32 0, i32 3
  %first = load ptr, ptr %finalizers
  %none = icmp eq ptr %first, null
  br i1 %none, label %done, label %finalize
finalize:
  store ptr null, ptr %finalizers
  call void @playout_finalize(ptr %first)
  br label %done
done:
  ret void
}

define linkonce_odr void @playout_finalize(ptr %first) noinline cold {
start:
  br label %each
each:
  %entry = phi ptr [%first, %start], [%next, %each]
  %fields = load %Finalizer, ptr %entry
  %next = extractvalue %Finalizer %fields, 0
  %function = extractvalue %Finalizer %fields, 1
  %argument = extractvalue %Finalizer %fields, 2
  call void %function(ptr %argument, i64 0, ptr null)
  %last = icmp eq ptr %next, null
  br i1 %last, label %done, label %each
done:
  ret void
}

; Before memory is overwritten, keep its contents for the variables that still name them. False if full.
define linkonce_odr i1 @playout_keep_former(ptr %target, i64 %size, i64 %depth) {
  %needed = add i64 %size, 64
  %entry = call ptr @playout_allocate(i64 %needed)
  %full = icmp eq ptr %entry, null
  br i1 %full, label %fail, label %keep
keep:
  %former = getelementptr i8, ptr %entry, i64 64
  call void @llvm.memcpy.p0.p0.i64(ptr %former, ptr %target, i64 %size, i1 false)
  %scratch = call ptr @playout_scratch()
  %replaced = getelementptr %Scratch, ptr %scratch, i32 0, i32 4
  %next = load ptr, ptr %replaced
  %address = ptrtoint ptr %target to i64
  %f0 = insertvalue %Replaced poison, ptr %next, 0
  %f1 = insertvalue %Replaced %f0, i64 %address, 1
  %f2 = insertvalue %Replaced %f1, i64 %size, 2
  %f3 = insertvalue %Replaced %f2, i64 %depth, 3
  %f4 = insertvalue %Replaced %f3, ptr %former, 4
  store %Replaced %f4, ptr %entry
  store ptr %entry, ptr %replaced
  ret i1 true
fail:
  ret i1 false
}

define linkonce_odr ptr @playout_latest_replaced() alwaysinline {
  %scratch = call ptr @playout_scratch()
  %replaced = getelementptr %Scratch, ptr %scratch, i32 0, i32 4
  %entry = load ptr, ptr %replaced
  ret ptr %entry
}

; Where the contents at `pointer` went when they were first overwritten after the entry `since`.
define linkonce_odr ptr @playout_find_former(ptr %pointer, i64 %depth, ptr %since) nounwind willreturn memory(read) {
start:
  %address = ptrtoint ptr %pointer to i64
  %latest = call ptr @playout_latest_replaced()
  br label %each
each:
  %entry = phi ptr [%latest, %start], [%next, %look]
  %found = phi ptr [%pointer, %start], [%earlier, %look]
  %finished = icmp eq ptr %entry, %since
  br i1 %finished, label %done, label %look
look:
  %fields = load %Replaced, ptr %entry
  %next = extractvalue %Replaced %fields, 0
  %begin = extractvalue %Replaced %fields, 1
  %size = extractvalue %Replaced %fields, 2
  %replaced_depth = extractvalue %Replaced %fields, 3
  %former = extractvalue %Replaced %fields, 4
  %offset = sub i64 %address, %begin
  %inside = icmp ult i64 %offset, %size
  %part = icmp sle i64 %depth, %replaced_depth
  %moved = and i1 %inside, %part
  %there = getelementptr i8, ptr %former, i64 %offset
  %earlier = select i1 %moved, ptr %there, ptr %found
  br label %each
done:
  ret ptr %found
}

; Exported functions note where their frame is, so that recursion can be stopped before the stack ends.
define linkonce_odr void @playout_enter(ptr %frame) alwaysinline {
  %scratch = call ptr @playout_scratch()
  %stack = getelementptr %Scratch, ptr %scratch, i32 0, i32 6
  store ptr %frame, ptr %stack
  ret void
}

define linkonce_odr i64 @playout_stack_used(ptr %frame) alwaysinline {
  %scratch = call ptr @playout_scratch()
  %stack = getelementptr %Scratch, ptr %scratch, i32 0, i32 6
  %first = load i64, ptr %stack
  %here = ptrtoint ptr %frame to i64
  %used = sub i64 %first, %here
  ret i64 %used
}

define linkonce_odr void @playout_fail(ptr %exception) {
  %scratch = call ptr @playout_scratch()
  %error = getelementptr %Scratch, ptr %scratch, i32 0, i32 5
  store ptr %exception, ptr %error
  ret void
}
