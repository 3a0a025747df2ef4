; The plan below stands in for the target's own convention.
%Point = type { float, float, i32 }
%Big = type { i64, i64, i64 }

declare %Big @draw(%Point %at, %Big %style, i8 %n)

define %Big @redraw(%Point %at, %Big %style) {
  %r = call %Big @draw(%Point %at, %Big %style, i8 1)
  ret %Big %r
}
