//! Takes a pasted hunk or a whole patch apart into its two versions.

/// Stands for lines that a patch does not show. The C reader guesses nothing across a missing include.
const GAP: &str = "#include \"the lines that the patch leaves out\"\n";
/// Blank lines keep a hunk's line numbers, up to this one.
const LAST_NUMBERED: usize = 1 << 20;

const ENDINGS: [&str; 8] = ["h", "hh", "hpp", "hxx", "h++", "inc", "inl", "ll"];

/// The two versions of the lines that a patch shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunk {
    /// The first file that the patch names.
    pub name: Option<String>,
    pub old: String,
    pub new: String,
}

/// The lines of one file's hunks.
#[derive(Default)]
struct Section<'a> {
    name: Option<&'a str>,
    lines: Vec<&'a str>,
}

/// `None` if no line is marked `+` or `-`. Of a patch to several files, the headers and IR count.
pub fn split_hunk(text: &str) -> Option<Hunk> {
    let mut sections = sections(text);
    let is_interface = |section: &Section<'_>| {
        let ending = section.name.and_then(|name| name.rsplit_once('.'));
        ending.is_some_and(|(_, ending)| ENDINGS.contains(&ending))
    };
    if sections.iter().any(is_interface) {
        sections.retain(is_interface);
    }
    let lines = || sections.iter().flat_map(|section| &section.lines);
    lines().find(|line| line.starts_with(['+', '-']))?;
    let name = sections.first()?.name.map(str::to_owned);
    let unmarked = lines().filter(|line| !line.starts_with("@@")).map(|line| unmarked(line));
    let is_ir = eightbyte_ir::looks_like_ir(&unmarked.collect::<Vec<_>>().join("\n"));
    let version = |sign| version(&sections, sign, if is_ir { "\n" } else { GAP });
    Some(Hunk { name, old: version('-'), new: version('+') })
}

fn unmarked(line: &str) -> &str {
    line.strip_prefix(['+', '-', ' ']).unwrap_or(line)
}

fn sections(text: &str) -> Vec<Section<'_>> {
    let text = text.trim_start_matches('\u{feff}');
    let lines: Vec<_> = text.lines().flat_map(|line| line.split('\r')).collect();
    let mut sections = vec![Section::default()];
    // Before a hunk's `@@` stand a commit message and the file's mode. A bare hunk has no `@@`.
    let is_bare = !lines.iter().any(|line| line.starts_with("@@"));
    let (mut is_inside, mut at) = (is_bare, 0);
    while let Some(&line) = lines.get(at) {
        at += 1;
        if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.get(at).and_then(|next| next.strip_prefix("+++ "))
        {
            let name = Some(path(if new.starts_with("/dev/null") { old } else { new }));
            sections.push(Section { name, lines: Vec::new() });
            (is_inside, at) = (is_bare, at + 1);
            continue;
        }
        let ends = line.starts_with("diff --") || line == "-- ";
        is_inside = line.starts_with("@@") || is_inside && !ends;
        if is_inside && !line.starts_with("\\ ") && !line.starts_with("```") {
            sections.last_mut().into_iter().for_each(|section| section.lines.push(line));
        }
    }
    sections.retain(|section| !section.lines.is_empty());
    sections
}

/// Without git's prefix and `diff -u`'s date.
fn path(header: &str) -> &str {
    let path = header.split('\t').next().unwrap_or(header).trim_matches('"');
    path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path)
}

/// Where `@@ -3,7 +3,8 @@` says that one version's lines start.
fn first_line(header: &str, sign: char) -> Option<usize> {
    let range = header.split(' ').take(3).find_map(|word| word.strip_prefix(sign))?;
    range.split(',').next()?.parse().ok()
}

/// The heading after a hunk's `@@`, if it opens a definition that the hunk's lines are inside.
fn open_definition<'a>(header: &'a str, lines: &[&str]) -> Option<&'a str> {
    let heading = header.splitn(3, "@@").nth(2)?.trim();
    let keyword = heading.trim_start_matches("typedef ").split([' ', '{']).next()?;
    let first = lines.iter().map(|line| unmarked(line)).find(|line| !line.trim().is_empty())?;
    let is_inside = first.starts_with([' ', '\t', '}']) || first.trim_end().ends_with(':');
    let opens = ["struct", "union", "class", "enum"].contains(&keyword) && heading.ends_with('{');
    (opens && is_inside).then_some(heading)
}

fn version(sections: &[Section<'_>], sign: char, gap: &str) -> String {
    let (mut text, mut next) = (String::new(), 1);
    for (index, section) in sections.iter().enumerate() {
        for (at, &line) in section.lines.iter().enumerate() {
            if line.starts_with("@@") {
                let first = first_line(line, sign);
                let adjoins = at > 0 && first == Some(next);
                if (index, at) != (0, 0) && !adjoins {
                    text += gap;
                    next += 1;
                }
                if let Some(heading) =
                    open_definition(line, &section.lines[at + 1..]).filter(|_| !adjoins)
                {
                    text.extend([heading, "\n", gap]);
                    next += 2;
                }
                let blanks = first.unwrap_or(0).min(LAST_NUMBERED).saturating_sub(next);
                text.extend(std::iter::repeat_n('\n', blanks));
                next += blanks;
            } else if line.starts_with(sign) || !line.starts_with(['+', '-']) {
                text.extend([unmarked(line), "\n"]);
                next += 1;
            }
        }
    }
    text
}
