//! Finds a matching in a bipartite graph.

/// Gives each of the `wanting` one of `count` things for itself, and returns who has taken each thing. Several may fit,
/// so an earlier choice may have to be revised.
pub fn each_has_its_own<T: PartialEq>(
    wanting: &[T],
    count: usize,
    fits: &impl Fn(&T, usize) -> bool,
) -> Option<Vec<Option<usize>>> {
    fn place<T: PartialEq>(
        one: usize,
        wanting: &[T],
        taken_by: &mut [Option<usize>],
        tried: &mut [bool],
        fits: &impl Fn(&T, usize) -> bool,
    ) -> bool {
        let free = (0..taken_by.len()).find(|thing| taken_by[*thing].is_none() && fits(&wanting[one], *thing));
        let thing = free.or_else(|| {
            (0..taken_by.len()).find(|&thing| {
                let Some(other) = taken_by[thing].filter(|_| !tried[thing] && fits(&wanting[one], thing)) else {
                    return false;
                };
                tried[thing] = true;
                wanting[other] != wanting[one] && place(other, wanting, taken_by, tried, fits)
            })
        });
        thing.inspect(|thing| taken_by[*thing] = Some(one)).is_some()
    }
    let mut taken_by = vec![None; count];
    (0..wanting.len()).all(|one| place(one, wanting, &mut taken_by, &mut vec![false; count], fits)).then_some(taken_by)
}
