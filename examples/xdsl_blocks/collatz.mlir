// The Collatz steps of all numbers from 1 to a limit.

func.func @steps(%start: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  cf.br ^test(%start, %zero : i64, i64)
^test(%n: i64, %taken: i64):
  %is_one = arith.cmpi eq, %n, %one : i64
  cf.cond_br %is_one, ^done, ^step
^step:
  %more = arith.addi %taken, %one : i64
  %bit = arith.andi %n, %one : i64
  %is_odd = arith.cmpi eq, %bit, %one : i64
  %half = arith.shrsi %n, %one : i64
  cf.cond_br %is_odd, ^odd, ^test(%half, %more : i64, i64)
^odd:
  %triple = arith.muli %n, %three : i64
  %next = arith.addi %triple, %one : i64
  cf.br ^test(%next, %more : i64, i64)
^done:
  func.return %taken : i64
}

func.func @main(%limit: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %is_empty = arith.cmpi slt, %limit, %one : i64
  cf.cond_br %is_empty, ^empty, ^loop(%one, %zero : i64, i64)
^loop(%n: i64, %sum: i64):
  %taken = func.call @steps(%n) : (i64) -> i64
  %total = arith.addi %sum, %taken : i64
  %next = arith.addi %n, %one : i64
  %is_last = arith.cmpi eq, %n, %limit : i64
  cf.cond_br %is_last, ^done, ^loop(%next, %total : i64, i64)
^done:
  func.return %total : i64
^empty:
  func.return %zero : i64
}
