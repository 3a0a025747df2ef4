//! Markdown for a review comment.
