//! Links that open a view in the page.
