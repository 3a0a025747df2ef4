//! The page's Targets, Diff, Check and Link views, as markup.
