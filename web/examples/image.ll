; Its own Item, and a Size that another file fills in.
%struct.Item = type { i8, i8, i8, i8, [20 x i8] }
%struct.Size = type { i64, i64, i64 }

declare void @measure(ptr sret(%struct.Size) align 8)

define void @paint(ptr byval(%struct.Item) align 8 %colour) {
  %size = alloca %struct.Size
  call void @measure(ptr sret(%struct.Size) align 8 %size)
  ret void
}
