//! Special member functions, and the declarations that only look like them.

use std::fmt::Write;

use super::class::Draft;
use super::{Focus, Generator};

/// What may make a class no POD, or unlike a C struct, and leaves it trivial for calls.
const BYSTANDERS: [&str; 19] = [
    "explicit @(int) = delete;",
    "constexpr @(int, int);",
    "using pointer = @ *;",
    "struct Nested { double d; };",
    "static_assert(sizeof(int) > 1, \"\");",
    "@();",
    "@();",
    "@() = default;",
    "@() = delete;",
    "explicit @() = default;",
    "@(int, float = 1.5f);",
    "template <class U> @(U *, int);",
    "template <class U> @(const U &);",
    "template <class U> @ &operator=(U &&);",
    "int get() const { return 1 < 2; }",
    "static int count;",
    "typedef int value_type;",
    "enum { inner };",
    "friend struct Friend_@;",
];

impl Generator {
    pub(super) fn special_members(&mut self, draft: &mut Draft) {
        if self.rng.percent(30) {
            let _ = write!(draft.body, "{} ", self.rng.pick(&BYSTANDERS));
        }
        let eagerness = self.rng.pick(if self.focus == Focus::Calls {
            &[0, 0, 0, 20, 45]
        } else {
            &[0, 0, 0, 0, 20]
        });
        for head in ["@(const @ &)", "@(@ &&)", "@ &operator=(const @ &)", "@ &operator=(@ &&)"] {
            if self.rng.percent(eagerness) {
                self.copy_or_move(draft, head);
            }
        }
        // An implicit one might be deleted, and then could not override.
        let must = draft.ty.heritage.virtual_destructor && draft.ty.hazards.lacks_destructor;
        if must || self.rng.percent(eagerness) {
            self.destructor(draft);
        }
    }

    fn copy_or_move(&mut self, draft: &mut Draft, head: &str) {
        let hazards = &mut draft.ty.hazards;
        let is_copy = head.contains("const");
        let text = match self.rng.below(20) {
            0..7 if !(is_copy && hazards.copies_mutably) => format!("{head} = default;"),
            7..11 => format!("{head} = delete;"),
            11 => format!("private: {head}; public:"),
            12 if is_copy => {
                hazards.copies_mutably = true;
                format!("{}{};", head.replace("const ", ""), self.rng.pick(&["", " = default"]))
            }
            13 if !head.contains("operator") => head.replace(')', ", int = 0);"),
            13 if is_copy => "@ &operator=(@);".to_owned(),
            _ => format!("{head};"),
        };
        let _ = write!(draft.body, "{text} ");
    }

    fn destructor(&mut self, draft: &mut Draft) {
        let can_be_dynamic = draft.can_be_dynamic();
        let (hazards, heritage) = (&mut draft.ty.hazards, &mut draft.ty.heritage);
        let is_virtual = heritage.virtual_destructor;
        let text = match self.rng.below(20) {
            0..6 if !(is_virtual && hazards.lacks_destructor) => "~@() = default;",
            6 if !is_virtual => "~@() = delete;",
            7 => "protected: ~@() noexcept; public:",
            8 | 9 if can_be_dynamic => "virtual ~@();",
            _ => "~@();",
        };
        heritage.virtual_destructor |= text.starts_with("virtual");
        hazards.has_destructor |= !text.contains("default");
        hazards.lacks_destructor |= text.contains("delete") || text.starts_with("protected");
        let _ = write!(draft.body, "{text} ");
    }
}
