//! A report is the same whether it is made whole or a function at a time.

use eightbyte_engine::{Analysis, Depth, StreamedReport};
use eightbyte_report::Request;

#[test]
fn streamed_json_is_the_report() {
    let many: Vec<_> =
        (0..300).map(|at| format!("struct S{at} {{ float f; }} f{at}(int, ...);")).collect();
    for source in [
        many.concat()
            + "void unknown(mystery_t); void wide(_Bool __attribute__((ext_vector_type(128))));",
        "define void @f(ptr %g) {\n  call void %g({ i32, i32 } poison)\n  ret void\n}\n".to_owned(),
    ] {
        let analysis = || Analysis::new(Request { source: source.clone(), ..Request::default() });
        let streamed = StreamedReport::new(analysis(), None, Depth::Brief);
        let whole = analysis().report(None, Depth::Brief);
        assert_eq!(serde_json::to_value(&streamed).ok(), serde_json::to_value(&whole).ok());
        assert_eq!(streamed.finish().1, whole.diagnostics);
    }
}
