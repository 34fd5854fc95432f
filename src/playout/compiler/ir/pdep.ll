; Takes the place of find_bit.ll on processors whose `pdep` is fast.

define i64 @playout_find_bit(i64 %bits, i64 %n) alwaysinline {
  %rank = shl i64 1, %n
  %bit = call i64 @llvm.x86.bmi.pdep.64(i64 %rank, i64 %bits)
  %position = call i64 @llvm.cttz.i64(i64 %bit, i1 false)
  ret i64 %position
}
