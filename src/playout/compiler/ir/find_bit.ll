; For processors whose `pdep` is slow or missing.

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
