//! A figure's settings, from its fence and from `book.toml`. They are the embed's attributes.

use eightbyte_report::Request;
use eightbyte_report::figure::{FigureOptions, by_name};
use serde_json::Value;

const NAMES: &str = "target, function, views, theme, language, compiler, options, call and assume";
/// The keys of a preprocessor's table that are mdBook's own.
const MDBOOK_KEYS: [&str; 5] = ["command", "renderers", "before", "after", "optional"];

#[derive(Clone, Default)]
pub struct Settings {
    pub request: Request,
    pub figure: FigureOptions,
}

impl Settings {
    pub fn from_table(table: &Value) -> Result<Self, String> {
        let mut settings = Self::default();
        let entries = table.as_object().into_iter().flatten();
        for (name, value) in entries.filter(|(name, _)| !MDBOOK_KEYS.contains(&name.as_str())) {
            let texts = match value {
                Value::Array(items) => items.iter().map(|it| Some(it.as_str()?.into())).collect(),
                Value::String(text) => Some(values(name, text)?),
                _ => None,
            };
            settings.set(name, texts.ok_or_else(|| format!("`{name}` has to be text"))?)?;
        }
        Ok(settings)
    }

    /// These, changed by a fence's `name=value` pairs and compiler options.
    pub fn with(&self, line: &str) -> Result<Self, String> {
        let mut given: Vec<(String, Vec<String>)> = Vec::new();
        let mut last = None;
        for word in words(line, &[' ', '\t', ','])? {
            let (name, value) = match (word.split_once('='), last) {
                _ if word.starts_with('-') => ("options", vec![word.clone()]),
                (Some((name, value)), _) => (name, values(name, value)?),
                // A comma separates settings, as in mdBook's own fences, and also a list's items.
                (None, Some(list)) => (list, vec![word.clone()]),
                (None, None) => return Err(format!("`{word}` is not of the form name=value")),
            };
            last = ["target", "views"].into_iter().find(|&list| list == name);
            match given.iter_mut().find(|(other, _)| other == name) {
                Some((_, earlier)) => earlier.extend(value),
                None => given.push((name.to_owned(), value)),
            }
        }
        let mut settings = self.clone();
        given.into_iter().try_for_each(|(name, values)| settings.set(&name, values))?;
        Ok(settings)
    }

    fn set(&mut self, name: &str, values: Vec<String>) -> Result<(), String> {
        let Self { request, figure } = self;
        let one = || match values.as_slice() {
            [value] => Ok(value.as_str()),
            _ => Err(format!("`{name}` takes one value")),
        };
        let about = |failure| format!("{name}: {failure}");
        match name {
            "target" => figure.targets = values,
            "function" => figure.function = Some(one()?.to_owned()),
            "views" => {
                let views = values.iter().map(|view| by_name(view).map_err(about));
                figure.views = views.collect::<Result<_, _>>()?;
            }
            "theme" => figure.theme = by_name(one()?).map_err(about)?,
            "language" => request.language = Some(by_name(one()?).map_err(about)?),
            "compiler" => request.compiler = by_name(one()?).map_err(about)?,
            "assume" => request.assume = Some(by_name(one()?).map_err(about)?),
            "options" => request.options.extend(values),
            "call" => request.calls = values,
            _ => return Err(format!("`{name}` is not a setting; there are {NAMES}")),
        }
        Ok(())
    }
}

fn values(name: &str, text: &str) -> Result<Vec<String>, String> {
    match name {
        "target" | "views" => words(text, &[' ', ',']),
        "options" => words(text, &[' ', '\t']),
        _ => Ok(vec![text.to_owned()]),
    }
}

/// Splits at `separators` outside quotes, and drops the quotes.
fn words(line: &str, separators: &[char]) -> Result<Vec<String>, String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut quote = None;
    for character in line.chars().chain(separators.first().copied()) {
        match quote {
            None if separators.contains(&character) => words.push(std::mem::take(&mut word)),
            None if matches!(character, '"' | '\'') => quote = Some(character),
            Some(open) if open == character => quote = None,
            _ => word.push(character),
        }
    }
    words.retain(|word| !word.is_empty());
    quote.map_or(Ok(words), |open| Err(format!("a {open} is not closed")))
}
