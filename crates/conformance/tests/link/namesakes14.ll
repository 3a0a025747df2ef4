%T = type { i64, i64 }
%0 = type { i32, %T* }

declare dereferenceable(16) %T* @find(%T*, %0*)

define %T* @values(%T* %T, %0* %0, %T* (%T*)* %callee, i8* %list) {
entry:
  %found = call dereferenceable(16) %T* @find(%T* nonnull %T, %0* %0)
  %is = icmp eq %T* %found, %T
  %bytes = bitcast %T* %T to i8*
  %back = bitcast i8* %bytes to %0*
  %far = addrspacecast %T* %T to %T addrspace(1)*
  %next = va_arg i8* %list, %T*
  %called = call %T* %callee(%T* %next)
  br i1 %is, label %left, label %join
left:
  store %T* %called, %T** null
  br label %join
join:
  %result = phi %T* [ %T, %left ], [ getelementptr (%T, %T* null, i64 1), %entry ]
  ret %T* %result
}
