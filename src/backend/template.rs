//! The fixed skeletons of generated files, which have holes named `@LIKE_THIS@`.

/// Appends `template` with its holes filled. What goes into a hole is never searched for holes itself.
pub(crate) fn fill(out: &mut String, template: &str, holes: &[(&str, &str)]) {
    for (index, part) in template.split('@').enumerate() {
        out.push_str(match index % 2 {
            0 => part,
            _ => holes.iter().find(|(name, _)| *name == part).expect("every hole is given a value").1,
        });
    }
}
