
; What compiled code calls by itself. It is built with the subject, so that both follow one
; convention. A size is a `ptr`, which has the right width everywhere.

define dso_local ptr @memcpy(ptr %to, ptr %from, ptr %size) {
entry:
  %end = ptrtoint ptr %size to i32
  br label %test
test:
  %at = phi i32 [ 0, %entry ], [ %next, %copy ]
  %more = icmp ult i32 %at, %end
  br i1 %more, label %copy, label %done
copy:
  %source = getelementptr i8, ptr %from, i32 %at
  %byte = load i8, ptr %source
  %destination = getelementptr i8, ptr %to, i32 %at
  store i8 %byte, ptr %destination
  %next = add i32 %at, 1
  br label %test
done:
  ret ptr %to
}

define dso_local void @__atomic_load(ptr %size, ptr %from, ptr %to, i32 %order) {
  call ptr @memcpy(ptr %to, ptr %from, ptr %size)
  ret void
}
