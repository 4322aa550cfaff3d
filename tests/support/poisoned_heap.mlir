// Runs the programs that `@run_all` names on a heap where every misuse shows. Fresh memory, and 64 bytes on either
// side of it, hold a poison byte. Freed memory cannot be touched again. The constants are those of Linux.
llvm.mlir.global internal @poison(0 : i8) : i8
llvm.mlir.global internal @last_started() : !llvm.ptr
llvm.func @_exit(i32)
llvm.func @abort()
llvm.func @alarm(i32) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @fork() -> i32
llvm.func @mmap(!llvm.ptr, i64, i32, i32, i32, i64) -> !llvm.ptr
llvm.func @mprotect(!llvm.ptr, i64, i32) -> i32
llvm.func @putchar(i32) -> i32
llvm.func @signal(i32, !llvm.ptr) -> !llvm.ptr
llvm.func @wait(!llvm.ptr) -> i32

// Zeroed pages that child processes share.
llvm.func @pages(%size: i64) -> !llvm.ptr {
  %anywhere = llvm.mlir.zero : !llvm.ptr
  %read_write = llvm.mlir.constant(3 : i32) : i32
  %shared_anonymous = llvm.mlir.constant(0x21 : i32) : i32
  %no_file = llvm.mlir.constant(-1 : i32) : i32
  %offset = llvm.mlir.constant(0 : i64) : i64
  %start = llvm.call @mmap(%anywhere, %size, %read_write, %shared_anonymous, %no_file, %offset)
      : (!llvm.ptr, i64, i32, i32, i32, i64) -> !llvm.ptr
  llvm.return %start : !llvm.ptr
}

llvm.func @fill_with_poison(%start: !llvm.ptr, %end: !llvm.ptr) {
  %address = llvm.mlir.addressof @poison : !llvm.ptr
  %poison = llvm.load %address : !llvm.ptr -> i8
  %low = llvm.ptrtoint %start : !llvm.ptr to i64
  %high = llvm.ptrtoint %end : !llvm.ptr to i64
  %size = llvm.sub %high, %low : i64
  "llvm.intr.memset"(%start, %poison, %size) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  llvm.return
}

llvm.func @poisoned_malloc(%size: i64) -> !llvm.ptr {
  %margins = llvm.mlir.constant(128 : i64) : i64
  %total = llvm.add %size, %margins : i64
  %block = llvm.call @pages(%total) : (i64) -> !llvm.ptr
  %end = llvm.getelementptr %block[%total] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.call @fill_with_poison(%block, %end) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.store %total, %block : i64, !llvm.ptr
  %buffer = llvm.getelementptr %block[64] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return %buffer : !llvm.ptr
}

// A second free crashes at the load. A buffer from elsewhere does not start 64 bytes into a page, so `mprotect` fails.
llvm.func @poisoned_free(%buffer: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %block = llvm.getelementptr %buffer[-64] : (!llvm.ptr) -> !llvm.ptr, i8
  %total = llvm.load %block : !llvm.ptr -> i64
  %error = llvm.call @mprotect(%block, %total, %zero) : (!llvm.ptr, i64, i32) -> i32
  %freed = llvm.icmp "eq" %error, %zero : i32
  llvm.cond_br %freed, ^done, ^refuse
^refuse:
  llvm.call @abort() : () -> ()
  llvm.unreachable
^done:
  llvm.return
}

llvm.func @print_mark(%mark: i32) {
  %all = llvm.mlir.zero : !llvm.ptr
  llvm.call @putchar(%mark) : (i32) -> i32
  llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  llvm.return
}

// Gives a program ten seconds and then prints \02, unless an earlier child has started it. Numbers count from 1.
llvm.func @run_once(%number: i64, %program: !llvm.ptr) {
  %seconds = llvm.mlir.constant(10 : i32) : i32
  %ended = llvm.mlir.constant(2 : i32) : i32
  %global = llvm.mlir.addressof @last_started : !llvm.ptr
  %counter = llvm.load %global : !llvm.ptr -> !llvm.ptr
  %last = llvm.load %counter : !llvm.ptr -> i64
  %is_new = llvm.icmp "sgt" %number, %last : i64
  llvm.cond_br %is_new, ^run, ^done
^run:
  llvm.store %number, %counter : i64, !llvm.ptr
  llvm.call @alarm(%seconds) : (i32) -> i32
  llvm.call %program() : !llvm.ptr, () -> ()
  llvm.call @print_mark(%ended) : (i32) -> ()
  llvm.br ^done
^done:
  llvm.return
}

// A crash only ends the process: the runner's own handler takes seconds to print the stack.
llvm.func @exit_on_crash() {
  %exit = llvm.mlir.addressof @_exit : !llvm.ptr
  %one = llvm.mlir.constant(1 : i32) : i32
  %illegal_instruction = llvm.mlir.constant(4 : i32) : i32
  %segmentation_fault = llvm.mlir.constant(11 : i32) : i32
  llvm.br ^next(%illegal_instruction : i32)
^next(%signal: i32):
  llvm.call @signal(%signal, %exit) : (i32, !llvm.ptr) -> !llvm.ptr
  %following = llvm.add %signal, %one : i32
  %more = llvm.icmp "sle" %following, %segmentation_fault : i32
  llvm.cond_br %more, ^next(%following : i32), ^done
^done:
  llvm.return
}

// The programs run in a child, so their globals stay as they were. After a crash, \01\02 is printed and a new child
// goes on with the next program.
llvm.func @run_with_poison(%poison: i8) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %crashed = llvm.mlir.constant(1 : i32) : i32
  %ended = llvm.mlir.constant(2 : i32) : i32
  %word = llvm.mlir.constant(8 : i64) : i64
  %poison_global = llvm.mlir.addressof @poison : !llvm.ptr
  llvm.store %poison, %poison_global : i8, !llvm.ptr
  %counter = llvm.call @pages(%word) : (i64) -> !llvm.ptr
  %counter_global = llvm.mlir.addressof @last_started : !llvm.ptr
  llvm.store %counter, %counter_global : !llvm.ptr, !llvm.ptr
  %status_cell = llvm.alloca %word x i32 : (i64) -> !llvm.ptr
  llvm.br ^start
^start:
  %process = llvm.call @fork() : () -> i32
  %is_child = llvm.icmp "eq" %process, %zero : i32
  llvm.cond_br %is_child, ^child, ^parent
^child:
  llvm.call @exit_on_crash() : () -> ()
  llvm.call @run_all() : () -> ()
  llvm.call @_exit(%zero) : (i32) -> ()
  llvm.unreachable
^parent:
  llvm.call @wait(%status_cell) : (!llvm.ptr) -> i32
  %status = llvm.load %status_cell : !llvm.ptr -> i32
  %finished = llvm.icmp "eq" %status, %zero : i32
  llvm.cond_br %finished, ^done, ^restart
^restart:
  llvm.call @print_mark(%crashed) : (i32) -> ()
  llvm.call @print_mark(%ended) : (i32) -> ()
  llvm.br ^start
^done:
  llvm.return
}

// The two bytes differ in sign and in every bit. A program that prints the same under both has printed no poison.
llvm.func @main() {
  %negative = llvm.mlir.constant(-91 : i8) : i8
  %positive = llvm.mlir.constant(90 : i8) : i8
  llvm.call @run_with_poison(%negative) : (i8) -> ()
  llvm.call @run_with_poison(%positive) : (i8) -> ()
  llvm.return
}
