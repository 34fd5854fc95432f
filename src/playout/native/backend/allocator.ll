; Stands in for Numba's allocator. Lists and arrays come from the thread's scratch memory, which is
; reset as a whole, so nothing counts references and an exception leaks nothing.

%MemInfo = type { i64, ptr, ptr, ptr, i64 } ; Numba's layout: references, destructor, its argument, data, size
%Scratch = type { ptr, ptr, ptr, ptr }
%Finalizer = type { ptr, ptr, ptr }

declare ptr @playout_scratch()
declare ptr @playout_allocate(i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare i64 @llvm.uadd.sat.i64(i64, i64)

define void @NRT_incref(ptr %info) alwaysinline {
  ret void
}

define void @NRT_decref(ptr %info) alwaysinline {
  ret void
}

define ptr @NRT_MemInfo_data_fast(ptr %info) alwaysinline {
  %field = getelementptr %MemInfo, ptr %info, i32 0, i32 3
  %data = load ptr, ptr %field
  ret ptr %data
}

define ptr @NRT_MemInfo_alloc(i64 %size) alwaysinline {
  %needed = call i64 @llvm.uadd.sat.i64(i64 %size, i64 64)
  %info = call ptr @playout_allocate(i64 %needed)
  %full = icmp eq ptr %info, null
  br i1 %full, label %done, label %fill
fill:
  %data = getelementptr i8, ptr %info, i64 64
  %data_field = getelementptr %MemInfo, ptr %info, i32 0, i32 3
  store ptr %data, ptr %data_field
  %size_field = getelementptr %MemInfo, ptr %info, i32 0, i32 4
  store i64 %size, ptr %size_field
  br label %done
done:
  ret ptr %info
}

define ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 %alignment) alwaysinline {
  %info = call ptr @NRT_MemInfo_alloc(i64 %size)
  ret ptr %info
}

define ptr @NRT_MemInfo_new_varsize(i64 %size) alwaysinline {
  %info = call ptr @NRT_MemInfo_alloc(i64 %size)
  ret ptr %info
}

; This destructor only drops the references of a list's items.
define ptr @NRT_MemInfo_new_varsize_dtor(i64 %size, ptr %destructor) alwaysinline {
  %info = call ptr @NRT_MemInfo_alloc(i64 %size)
  ret ptr %info
}

; Dicts and sets own memory outside the scratch region, so their destructors do run, at the next reset.
define ptr @NRT_MemInfo_alloc_dtor(i64 %size, ptr %destructor) {
  %entry = call ptr @playout_allocate(i64 24)
  %info = call ptr @NRT_MemInfo_alloc(i64 %size)
  %full = icmp eq ptr %info, null
  br i1 %full, label %done, label %chain
chain:
  %data = call ptr @NRT_MemInfo_data_fast(ptr %info)
  %scratch = call ptr @playout_scratch()
  %finalizers = getelementptr %Scratch, ptr %scratch, i32 0, i32 3
  %next = load ptr, ptr %finalizers
  %f0 = insertvalue %Finalizer poison, ptr %next, 0
  %f1 = insertvalue %Finalizer %f0, ptr %destructor, 1
  %f2 = insertvalue %Finalizer %f1, ptr %data, 2
  store %Finalizer %f2, ptr %entry
  store ptr %entry, ptr %finalizers
  br label %done
done:
  ret ptr %info
}

define ptr @NRT_MemInfo_varsize_alloc(ptr %info, i64 %size) {
  %data = call ptr @playout_allocate(i64 %size)
  %full = icmp eq ptr %data, null
  br i1 %full, label %done, label %attach
attach:
  %data_field = getelementptr %MemInfo, ptr %info, i32 0, i32 3
  store ptr %data, ptr %data_field
  %size_field = getelementptr %MemInfo, ptr %info, i32 0, i32 4
  store i64 %size, ptr %size_field
  br label %done
done:
  ret ptr %data
}

define ptr @NRT_MemInfo_varsize_realloc(ptr %info, i64 %size) noinline {
  %former = call ptr @NRT_MemInfo_data_fast(ptr %info)
  %size_field = getelementptr %MemInfo, ptr %info, i32 0, i32 4
  %former_size = load i64, ptr %size_field
  %fits = icmp ule i64 %size, %former_size
  br i1 %fits, label %stay, label %grow
stay:
  ret ptr %former
grow:
  %data = call ptr @NRT_MemInfo_varsize_alloc(ptr %info, i64 %size)
  %full = icmp eq ptr %data, null
  br i1 %full, label %done, label %move
move:
  call void @llvm.memcpy.p0.p0.i64(ptr %data, ptr %former, i64 %former_size, i1 false)
  br label %done
done:
  ret ptr %data
}

define void @NRT_MemInfo_varsize_free(ptr %info, ptr %data) alwaysinline {
  ret void
}

define ptr @NRT_Allocate(i64 %size) alwaysinline {
  %memory = call ptr @playout_allocate(i64 %size)
  ret ptr %memory
}

define void @NRT_Free(ptr %memory) alwaysinline {
  ret void
}
