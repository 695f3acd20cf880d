use sonoid_simd::{InstructionSet, dot_bytes};

#[test]
fn every_set_gives_the_exact_products_at_any_length_and_at_the_extremes() {
    let bytes: Vec<i8> = (0..9020).map(|n| (n * 37) as i8).collect();
    let words: Vec<i16> = (0..9000).map(|n| (n * n * 11) as i16).collect();
    let rows: Vec<_> = (0..19).map(|start| &bytes[start..]).collect();
    for set in InstructionSet::available() {
        for length in [0, 1, 31, 33, 4095, 4096, 4097, 9000] {
            let words = &words[..length];
            let dot = |row: &&[i8]| {
                row.iter()
                    .zip(words)
                    .map(|(&a, &b)| i64::from(a) * i64::from(b))
                    .sum()
            };
            let expected: Vec<i64> = rows.iter().map(dot).collect();
            assert_eq!(set.run(|| dot_bytes(&rows, words)), expected, "{set}");
        }
        let extreme = set.run(|| dot_bytes(&[&[i8::MIN; 4096]], &[i16::MIN; 4096]));
        assert_eq!(extreme, [1 << 34], "{set}");
    }
}
