//! A comment that is written in parts, each within its share of the room.

use eightbyte_report::{Message, Severity};

use super::escape::{address, code, prose, tamed};

/// GitHub refuses more than 65,536 characters. The rest is for closing lines, and the user's own.
pub(super) const LONGEST_COMMENT: usize = 60_000;
const LONGEST_LINK: usize = 20_000;
const MOST_MESSAGES: usize = 5;

/// One item of a table, as cells of Markdown.
pub(super) type Rows = Vec<Vec<String>>;

pub(super) struct Comment {
    text: String,
    footer: String,
    /// Where the part that is being written must end.
    end: usize,
}

impl Comment {
    pub(super) fn new(verdict: &str, link: Option<&str>) -> Self {
        let footer = match link.map(address) {
            Some(link) if link.len() <= LONGEST_LINK => format!("\n[Open in Eightbyte]({link})\n"),
            Some(_) => "\nThe input is too large for a link in a comment.\n".to_owned(),
            None => String::new(),
        };
        Self {
            text: format!("**{}**\n", prose(verdict)),
            end: LONGEST_COMMENT - footer.len(),
            footer,
        }
    }

    /// Gives what `write` adds one part in `parts` of the room that is left.
    pub(super) fn share(&mut self, parts: usize, write: impl FnOnce(&mut Self)) {
        let end = self.end;
        self.end = self.text.len() + end.saturating_sub(self.text.len()) / parts;
        write(self);
        self.end = end;
    }

    /// Returns whether it fitted.
    fn add(&mut self, markdown: &str) -> bool {
        let fits = self.text.len() + markdown.len() <= self.end;
        self.text += if fits { markdown } else { "" };
        fits
    }

    /// Adds items while they fit, and returns how many are left out.
    fn add_all(&mut self, mut items: impl Iterator<Item = String>, count: usize) -> usize {
        count - items.by_ref().take_while(|item| self.add(item)).count()
    }

    fn left_out(&mut self, count: usize) {
        if count > 0 {
            self.text += &format!("\n… and {count} more, for which a comment has no room.\n");
        }
    }

    pub(super) fn paragraph(&mut self, markdown: &str) {
        self.add(&format!("\n{markdown}\n"));
    }

    pub(super) fn small_print(&mut self, sentences: &[String]) {
        let sentences: Vec<_> = sentences.iter().map(|own| prose(own)).collect();
        self.paragraph(&format!("<sub>{}</sub>", sentences.join(" ")));
    }

    /// `items` are the first of `count`, or all of them.
    pub(super) fn table(
        &mut self,
        headings: &[&str],
        count: usize,
        items: impl Iterator<Item = Rows>,
    ) {
        if count == 0 {
            return;
        }
        let head =
            format!("\n| {} |\n|{}\n", headings.join(" | "), " --- |".repeat(headings.len()));
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let rows = items.map(|rows| rows.into_iter().map(line).collect());
        let left = if self.add(&head) { self.add_all(rows, count) } else { count };
        self.left_out(left);
    }

    pub(super) fn list(&mut self, items: impl ExactSizeIterator<Item = String>) {
        let count = items.len();
        self.text += if count > 0 { "\n" } else { "" };
        let left = self.add_all(items.map(|item| format!("- {item}\n")), count);
        self.left_out(left);
    }

    /// The errors, or with none the warnings.
    pub(super) fn messages<'a>(&mut self, messages: impl Iterator<Item = &'a Message> + Clone) {
        let gravest =
            messages.clone().map(|own| own.severity).max().filter(|&own| own > Severity::Note);
        let messages: Vec<_> = messages.filter(|own| Some(own.severity) == gravest).collect();
        let item = |own: &&Message| {
            let place = own
                .file
                .as_ref()
                .zip(own.line)
                .map(|(file, line)| format!(" in {}", code(&format!("{file}:{line}"))));
            format!("{}{}: {}", own.severity.name(), place.unwrap_or_default(), prose(&own.message))
        };
        let mut items: Vec<_> = messages.iter().take(MOST_MESSAGES).map(item).collect();
        items.dedup();
        items.extend(
            (messages.len() > MOST_MESSAGES)
                .then(|| format!("and {} more", messages.len() - MOST_MESSAGES)),
        );
        self.list(items.into_iter());
    }

    /// A folded `diff` block. A line's sign keeps it from closing the fence.
    pub(super) fn folded_diff(&mut self, title: &str, lines: &[(char, String)]) {
        let longest_run =
            |text: &str| text.split(|own| own != '`').map(str::len).max().unwrap_or(0);
        let Some(run) = lines.iter().map(|line| longest_run(&tamed(&line.1))).max() else { return };
        let fence = "`".repeat(run.max(2) + 1);
        if self.add(&format!("\n<details><summary>{title}</summary>\n\n{fence}diff\n")) {
            let left = self.add_all(
                lines.iter().map(|(sign, text)| format!("{sign}{}\n", tamed(text))),
                lines.len(),
            );
            self.text.extend([&fence, "\n"]);
            self.left_out(left);
            self.text += "\n</details>\n";
        }
    }

    pub(super) fn finish(self) -> String {
        self.text + &self.footer
    }
}
