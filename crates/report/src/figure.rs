//! What a figure for documentation shows.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Message, Request};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct FigureOptions {
    /// Triples to show together, in place of the request's own target.
    pub targets: Vec<String>,
    /// Shows only the function of this name.
    pub function: Option<String>,
    /// With none: the source, and then the picture and why, or for several targets the table.
    pub views: Vec<FigureView>,
    pub theme: Theme,
    /// Shows at most this many functions, and counts the rest.
    pub limit: Option<u32>,
}

/// The parts of a figure. They stand in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FigureView {
    Source,
    Table,
    Picture,
    Why,
    Registers,
    Ir,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    /// As the `color-scheme` of the page around the figure.
    #[default]
    Page,
    /// As the reader's system.
    Auto,
    Light,
    Dark,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Figure {
    /// One `<figure>` element.
    pub html: String,
    /// The style sheet, which is the same for every figure.
    pub css: String,
    pub diagnostics: Vec<Message>,
}

impl FigureOptions {
    /// The request once for each target.
    pub fn requests(&self, request: &Request) -> impl Iterator<Item = Request> {
        (0..self.targets.len().max(1)).map(|index| Request {
            target: self.targets.get(index).or(request.target.as_ref()).cloned(),
            ..request.clone()
        })
    }

    pub fn shows(&self, view: FigureView) -> bool {
        use FigureView::{Picture, Source, Table, Why};
        match self.views.as_slice() {
            [] if self.targets.len() > 1 => matches!(view, Source | Table),
            [] => matches!(view, Source | Picture | Why),
            views => views.contains(&view),
        }
    }
}

/// A view, a theme or another choice, by the name that it has in JSON. The error lists the names.
pub fn by_name<T: DeserializeOwned>(name: &str) -> Result<T, String> {
    use serde::de::value::{Error, StrDeserializer};
    T::deserialize(StrDeserializer::<Error>::new(name))
        .map_err(|error| error.to_string().replace("variant", "name"))
}
