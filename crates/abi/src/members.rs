//! What conventions ask about a record's members.
