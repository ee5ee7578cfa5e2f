//! Lists of hosts such as `login,gpu[01-04,07]`.

const MOST_HOSTS: usize = 10_000;

/// The error says what is wrong with the list.
pub fn expand_hosts(list: &str) -> Result<Vec<String>, String> {
    expand_at_most(list, MOST_HOSTS)
}

pub fn expand_at_most(list: &str, most: usize) -> Result<Vec<String>, String> {
    let malformed = || format!("`{list}` is not a list of at most {most} nodes, such as gpu[01-04],big1");
    let (mut hosts, mut stems) = (Vec::new(), vec![String::new()]);
    let mut rest = list.trim();
    loop {
        let end = rest.find(['[', ',']).unwrap_or(rest.len());
        if !rest[..end].chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) {
            return Err(malformed());
        }
        stems.iter_mut().for_each(|stem| stem.push_str(&rest[..end]));
        rest = &rest[end..];
        if let Some(inside) = rest.strip_prefix('[') {
            let (ranges, after) = inside.split_once(']').ok_or_else(malformed)?;
            let numbers =
                numbers(ranges, most).filter(|numbers| numbers.len() * stems.len() <= most).ok_or_else(malformed)?;
            stems = stems.iter().flat_map(|stem| numbers.iter().map(move |number| format!("{stem}{number}"))).collect();
            rest = after;
            continue;
        }
        hosts.extend(std::mem::replace(&mut stems, vec![String::new()]).into_iter().filter(|host| !host.is_empty()));
        match rest.strip_prefix(',') {
            _ if hosts.len() > most => return Err(malformed()),
            Some(after) => rest = after,
            None => return Ok(hosts),
        }
    }
}

fn numbers(ranges: &str, most: usize) -> Option<Vec<String>> {
    let mut numbers = Vec::new();
    for range in ranges.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (from, to, width): (usize, usize, _) = (first.parse().ok()?, last.parse().ok()?, first.len());
        if to < from || (to - from).saturating_add(numbers.len()) > most {
            return None;
        }
        numbers.extend((from..=to).map(|number| format!("{number:0width$}")));
    }
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use super::expand_hosts;

    #[test]
    fn ranges_keep_their_zeros_and_multiply() {
        assert_eq!(
            expand_hosts("a,gpu[08-10,3],r[1-2]n[1]x").unwrap(),
            ["a", "gpu08", "gpu09", "gpu10", "gpu3", "r1n1x", "r2n1x"]
        );
    }

    #[test]
    fn a_broken_or_endless_list_is_refused() {
        for list in ["gpu[1-", "gpu[4-1]", "gpu[a]", "gpu]", "a b", "n[1-99999999999]", "a[1-999]b[1-999]"] {
            assert!(expand_hosts(list).is_err(), "{list}");
        }
    }
}
