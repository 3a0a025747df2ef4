target triple = "spir64-unknown-unknown"
%Pair = type { i32, float }

; A small struct loses its sret and byval, and i1 is widened.
define spir_func void @scale(ptr sret(%Pair) %out, ptr byval(%Pair) %in, i1 %flip) {
  %v = load %Pair, ptr %in
  store %Pair %v, ptr %out
  ret void
}

; In a stack call, an array goes through memory.
define spir_func [4 x i32] @copy([4 x i32] %lanes) "visaStackCall" {
  ret [4 x i32] %lanes
}
