//! A declaration that has been compared, and the change that it comes to.

use eightbyte_report::Span;
use eightbyte_report::diff::{Cause, Change, Declaration, Status, Subject, Verdict, Version};

use super::calls::{Comparison, sentence};
use super::causes::Causes;
use super::edits::{Edits, Spans};

/// Two versions of one declaration, compared but for what they lead to.
pub(super) struct Pending {
    pub name: String,
    pub subject: Subject,
    pub prototypes: [String; 2],
    pub spans: Spans,
    pub found: Comparison,
}

/// A declaration that only one version has.
pub(super) struct Single<'a> {
    pub version: Version,
    pub name: &'a str,
    pub subject: Subject,
    pub prototype: String,
    pub span: Span,
}

fn declaration(edits: &Edits<'_>, version: Version, prototype: String, span: Span) -> Declaration {
    let (file, line) = edits.locate(version, span.file, span.start);
    Declaration { prototype, file, line, ir: None }
}

impl Pending {
    pub(super) fn settle(self, causes: &Causes<'_, '_>) -> Change {
        let Self { name, subject, prototypes: [old, new], spans, found } = self;
        let mut change = Change { name, kind: subject, ..Change::default() };
        change.status = match causes.verdict(&found) {
            Verdict::Unchanged => return change,
            Verdict::Compatible => Status::Compatible,
            Verdict::Undecided => Status::Undecided,
            Verdict::Breaking => Status::Breaking,
        };
        change.causes = causes.of(&found, spans);
        if subject == Subject::Internal && change.status == Status::Breaking {
            let text = "it is `static`, so each caller compiles its own".to_owned();
            change.status = Status::Compatible;
            change.causes.push(Cause { text, edit: Vec::new() });
        }
        let (edits, nodes) = (causes.graph.edits, &causes.graph.nodes);
        let is_touched = |edge: usize| nodes[found.level.edges[edge].to].is_touched;
        change.moved =
            sentence(&found.moves, &|own| own.is_retyped || own.edge.is_some_and(is_touched));
        change.moves = found.moves.into_iter().map(|moved| moved.places).collect();
        change.old = spans[0].map(|span| declaration(edits, Version::Old, old, span));
        change.new = spans[1].map(|span| declaration(edits, Version::New, new, span));
        change
    }
}

impl Single<'_> {
    /// `symbol` is the one that other binaries count on. `may_hide` says that the new version has
    /// unread parts which the old one has not.
    pub(super) fn settle(self, edits: &Edits<'_>, symbol: Option<&str>, may_hide: bool) -> Change {
        let own = Some(declaration(edits, self.version, self.prototype, self.span));
        let change = Change { name: self.name.to_owned(), kind: self.subject, ..Change::default() };
        let (status, text) = match (self.version, symbol) {
            (Version::New, _) => return Change { status: Status::Added, new: own, ..change },
            _ if may_hide => {
                (Status::Undecided, "it is gone, or stands in what could not be read".to_owned())
            }
            (_, Some(symbol)) => (Status::Removed, format!("the symbol `{symbol}` is gone")),
            _ => (Status::Compatible, "it is gone, but it provided no symbol".to_owned()),
        };
        let edit = edits.shown(&edits.between([Some(self.span), None]));
        Change { status, old: own, causes: vec![Cause { text, edit }], ..change }
    }
}
