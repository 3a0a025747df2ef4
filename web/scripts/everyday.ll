; IR as people write it by hand, for samples.mjs: values that are loaded, passed, joined and stored.

%pair = type { float, float }
%mixed = type { i8, double }
%flags = type { i1, i8, i16 }
%ints = type { i32, i32 }
%large = type { i64, i64, [3 x i16], ptr }

@global = global %pair zeroinitializer

declare %pair @small(%pair, %mixed)
declare %large @big(%large, i1)
declare void @merged(%flags, %ints)
declare i32 @print(ptr, ...)

define %pair @relay(ptr %from, %mixed %m, ptr %callback) {
entry:
  %slot = alloca %pair
  %given = load %pair, ptr %from
  store %pair %given, ptr %slot
  %kept = load %pair, ptr %slot
  %made = insertvalue %pair %kept, float 1.0, 1
  %first = tail call %pair @small(%pair %given, %mixed %m)
  %second = call %pair %callback(%pair %made, %mixed { i8 1, double 2.0 })
  store %pair %second, ptr @global
  %x = extractvalue %pair %first, 0
  %is = fcmp olt float %x, 0.0
  %0 = call i32 (ptr, ...) @print(ptr %from, %pair %kept)
  br i1 %is, label %then, label %join
then:
  %f = load %flags, ptr %slot
  %i = load %ints, ptr %from
  call void @merged(%flags %f, %ints %i)
  %l = load %large, ptr %from
  %r = call %large @big(%large %l, i1 true)
  store %large %r, ptr %from
  br label %join
join:
  %result = phi %pair [ %first, %entry ], [ %second, %then ]
  ret %pair %result
}
