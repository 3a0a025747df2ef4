; Another Item, which is renamed, and Size by another name, which merges.
%struct.Item = type { double, double, ptr }
%struct.Extent = type { i64, i64, i64 }

declare void @sell(ptr byval(%struct.Item) align 8)

define void @measure(ptr sret(%struct.Extent) align 8 %result) {
  %item = alloca %struct.Item
  call void @sell(ptr byval(%struct.Item) align 8 %item)
  ret void
}
