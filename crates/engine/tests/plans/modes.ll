%Mixed = type { i8, double, i16 }
%Big = type { i64, i64, i64 }
%Two = type { i64, i64 }
%Pair = type { i32, i32 }

@format = constant [7 x i8] c"%d %d \00"

declare void @show(i64)
declare i32 @printf(ptr, ...)
declare i64 @expanded(%Mixed)
declare void @by_reference(%Big, {})
declare %Two @high_half(%Two)
declare void @aligned(i8, i64, %Pair)
declare %Big @in_memory(%Big)

define void @run(%Big %big, ptr %callback) {
  %sum = call i64 @expanded(%Mixed { i8 1, double 2.0, i16 3 })
  call void @show(i64 %sum)
  call void @by_reference(%Big %big, {} zeroinitializer)
  %c = extractvalue %Big %big, 2
  call void @show(i64 %c)
  %two = call %Two @high_half(%Two { i64 10, i64 20 })
  %high = extractvalue %Two %two, 1
  call void @show(i64 %high)
  call void @aligned(i8 1, i64 2, %Pair { i32 3, i32 4 })
  %next = call %Big %callback(%Big %big)
  %a = extractvalue %Big %next, 0
  call void @show(i64 %a)
  call i32 (ptr, ...) @printf(ptr @format, %Pair { i32 7, i32 8 })
  ret void
}

define i32 @main() {
  call void @run(%Big { i64 1, i64 2, i64 3 }, ptr @in_memory)
  ret i32 0
}
