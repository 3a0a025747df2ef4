//! Prints a JSON Schema of all that the JavaScript API takes and returns. The npm package's types
//! are made from it.

use eightbyte_report::{Lowered, Report, Request, TargetInfo};
use eightbyte_report::{check, comparison, diff, figure, link, view};
use schemars::generate::SchemaSettings;
use serde_json::json;

/// The definitions of these types, and of those that they hold.
macro_rules! definitions {
    ($settings:expr, $($ty:ty),+) => {{
        let mut generator = $settings.into_generator();
        $(generator.subschema_for::<$ty>();)+
        generator.take_definitions(true)
    }};
}

fn main() {
    // What has a default may be left out of a request, but is always there in a result.
    let mut definitions = definitions!(
        SchemaSettings::draft07().for_deserialize(),
        Request,
        view::Query,
        view::sheet::Job,
        link::Request,
        diff::DiffRequest,
        check::CheckRequest,
        figure::FigureOptions
    );
    let results = definitions!(
        SchemaSettings::draft07().for_serialize(),
        Report,
        Lowered,
        comparison::Comparison,
        TargetInfo,
        view::View,
        link::Linked,
        diff::Diff,
        check::Check,
        check::WasmModule,
        figure::Figure
    );
    definitions.extend(results);
    println!("{:#}", json!({ "definitions": definitions }));
}
