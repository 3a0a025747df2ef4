//! Links that open a view in the page: `#v1=` and then its workspace as JSON, zlib-compressed, in
//! base64url. `web/host/link.ts` reads them.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use eightbyte_engine::Analysis;
use eightbyte_report::Request;
use eightbyte_report::check::CheckRequest;
use eightbyte_report::diff::DiffRequest;
use serde_json::{Value, json};

const COMPRESSION_LEVEL: u8 = 6;

/// Whose included files they are.
#[derive(Clone, Copy)]
pub enum Includes {
    Own,
    /// Those of a diff's old version.
    Old,
}

pub struct Workspace {
    site: String,
    fields: Value,
    /// By [`Includes`], and then by name.
    files: [BTreeMap<String, String>; 2],
}

/// The page splits its options as a shell would.
fn quoted(option: &str) -> String {
    match option.contains(|own: char| own.is_whitespace() || own == '"' || own == '\'') {
        true => format!("'{}'", option.replace('\'', r#"'"'"'"#)),
        false => option.to_owned(),
    }
}

impl Workspace {
    fn new(site: &str, request: &Request, targets: &[String]) -> Result<Self, String> {
        if !["https://", "http://"].iter().any(|scheme| site.starts_with(scheme)) {
            return Err(
                "--site needs the page's address, starting with https:// or http://".to_owned()
            );
        }
        let options: Vec<_> = request.options.iter().map(|option| quoted(option)).collect();
        let fields = json!({
            "version": 1,
            "source": request.source,
            "header": request.header.as_ref().map_or("", |header| &header.text),
            "settings": {
                "name": request.name,
                "language": request.language,
                "compiler": request.compiler,
                "target": targets.first().or(request.target.as_ref()),
                "targets": targets,
                "options": options.join(" "),
                "call": request.calls.first().map_or("", String::as_str),
                "assume": request.assume,
                "system": request.system,
            },
        });
        let site = site.split('#').next().unwrap_or(site).to_owned();
        Ok(Self { site, fields, files: Default::default() })
    }

    pub fn of_explain(
        site: &str,
        request: &Request,
        targets: &[String],
        function: Option<&str>,
    ) -> Result<Self, String> {
        let mut workspace = Self::new(site, request, targets)?;
        workspace.fields["settings"]["function"] = json!(function);
        if targets.len() > 1 {
            workspace.fields["settings"]["view"] = json!("targets");
        }
        Ok(workspace)
    }

    pub fn of_diff(
        site: &str,
        DiffRequest { old, new, targets }: &DiffRequest,
    ) -> Result<Self, String> {
        let mut workspace = Self::new(site, new, targets)?;
        workspace.fields["old"] = json!(old.source);
        workspace.fields["settings"]["view"] = json!("diff");
        workspace.fields["settings"]["oldName"] = json!(old.name);
        Ok(workspace)
    }

    pub fn of_check(site: &str, request: &CheckRequest) -> Result<Self, String> {
        let mut workspace = Self::new(site, &request.settings, &[])?;
        workspace.fields["inputs"] = json!(request.inputs);
        workspace.fields["settings"]["view"] = json!("check");
        Ok(workspace)
    }

    /// Adds the files that were included. Those in angle brackets are built in.
    pub fn include(&mut self, whose: Includes, analysis: &Analysis) {
        let sources = (1..).map_while(|file| analysis.source(file));
        for (name, text) in sources.filter(|(name, _)| !name.starts_with('<')) {
            self.files[whose as usize].entry(name.to_owned()).or_insert_with(|| text.to_owned());
        }
    }

    pub fn link(mut self) -> String {
        for (field, files) in ["files", "oldFiles"].into_iter().zip(self.files) {
            let files = files.into_iter().map(|(name, text)| json!({ "name": name, "text": text }));
            self.fields[field] = files.collect();
        }
        let json = self.fields.to_string();
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), COMPRESSION_LEVEL);
        format!("{}#v1={}", self.site, URL_SAFE_NO_PAD.encode(packed))
    }
}
