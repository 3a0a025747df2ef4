%T = type { i64, i64 }
%0 = type { i32, %T }

declare i32 @personality(...)
declare %T @make(%T, %0)
declare void @take(...)

define i64 @values(i64 %T, ptr %0, %0 %pair) {
entry:
  %slot = alloca %T, i64 %T
  %sum = add nsw i64 %T, %T
  %is = icmp ult i64 %sum, %T
  %field = getelementptr inbounds %0, ptr %0, i64 %T, i32 1
  %value = load %T, ptr %field
  %made = call %T %0(%T %value, ptr noundef byval(%T) align 8 %0) [ "deopt"(%T %value, i64 %T) ]
  call void (%T, ...) %0(%T { i64 1, i64 2 }, %0 %pair)
  br i1 %is, label %left, label %join
left:
  br label %join
join:
  %both = phi [1 x %T] [ [%T { i64 1, i64 2 }], %left ], [ zeroinitializer, %entry ]
  %which = phi i64 [ %T, %left ], [ 0, %entry ]
  %one = extractvalue [1 x %T] %both, 0
  %chosen = select i1 %is, %T %one, %T %made
  store volatile %T %chosen, ptr %0
  ret i64 %which
}

define %T @blocks(%T %value) personality ptr @personality {
  %made = invoke %T @make(%T %value, %0 zeroinitializer) to label %T unwind label %pad
T:
  %result = phi %T [ %made, %0 ]
  call void (...) @take(ptr blockaddress(@blocks, %T))
  ret %T %result
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}
