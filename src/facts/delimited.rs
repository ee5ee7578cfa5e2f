//! The table in a step's output, whose cells are separated by tabs, bars or commas.

/// A longer table is data, and belongs in a file.
const MOST_ROWS: usize = 1000;
const MOST_COLUMNS: usize = 50;

/// The first row holds the headings. Lines before the table and after it are left out. The error says what is wrong.
pub fn rows_in(output: &str) -> Result<Vec<Vec<String>>, String> {
    let is_rule = |line: &str| line.chars().all(|c| "-=+|: \t".contains(c));
    let lines = Vec::from_iter(output.lines().filter(|line| !is_rule(line)));
    // The separator that splits most lines in a row is the table's.
    let longest_run = |separator: char| {
        let runs = lines.chunk_by(|one, next| splits(one, separator) == splits(next, separator));
        (separator, runs.filter(|run| splits(run[0], separator)).max_by_key(|run| run.len()).unwrap_or_default())
    };
    let (separator, run) =
        [',', '|', '\t'].map(longest_run).into_iter().max_by_key(|(_, run)| run.len()).unwrap_or_default();
    if run.len() < 2 {
        return Err("the output has no table: it needs headings and a row, with commas, tabs or `|`".to_owned());
    } else if run.len() > MOST_ROWS + 1 {
        return Err(format!("the table in the output has more than {MOST_ROWS} rows"));
    }
    let mut rows = Vec::from_iter(run.iter().map(|line| cells(line, separator)));
    let width = rows[0].len();
    if let Some((line, row)) = run.iter().zip(&rows).find(|(_, row)| row.len() != width) {
        return Err(format!("the table in the output has {width} columns, but this line has {}: {line}", row.len()));
    }
    // Bars may stand at both ends of each line.
    for column in [width - 1, 0] {
        if rows[0].len() > 1 && rows.iter().all(|row| row[column].is_empty()) {
            rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    if width > MOST_COLUMNS {
        Err(format!("the table in the output has more than {MOST_COLUMNS} columns"))
    } else {
        Ok(rows)
    }
}

/// A separator between quotes is part of a cell.
fn splits(line: &str, separator: char) -> bool {
    let step = if line.matches('"').count().is_multiple_of(2) { 2 } else { 1 };
    line.split('"').step_by(step).any(|part| part.contains(separator))
}

fn cells(line: &str, separator: char) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).delimiter(separator as u8).quoting(separator == ',').trim(csv::Trim::All);
    let record = reader.from_reader(line.as_bytes()).into_records().find_map(Result::ok);
    record.iter().flatten().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::rows_in;

    #[test]
    fn each_separator_gives_the_same_table() {
        for output in [
            "compiled\nRanks,Result\n1,\"a, b\"\ndone\n",
            "Ranks\tResult\n1\ta, b\n",
            "Ranks|Result|\n1|a, b|\n",
            "| Ranks | Result |\n|---|---|\n| 1 | a, b |\n",
        ] {
            assert_eq!(rows_in(output).unwrap(), [["Ranks", "Result"], ["1", "a, b"]], "{output}");
        }
    }

    #[test]
    fn a_line_with_other_cells_is_named() {
        let error = rows_in("a,b\n1,2\n3,4,5\n").unwrap_err();
        assert_eq!(error, "the table in the output has 2 columns, but this line has 3: 3,4,5");
        assert!(rows_in("one, two\n").is_err());
    }
}
