//! The matrix product against its definition.

use sonoid_simd::{InstructionSet, Matrix, multiply, multiply_add};

/// Small whole numbers, so that every order of summing gives the same result.
fn entry(row: usize, column: usize) -> f32 {
    ((row * 31 + column * 17 + row * column) % 13) as f32 - 6.0
}

fn table(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f32) -> Vec<f32> {
    (0..rows * columns)
        .map(|i| entry(i / columns, i % columns))
        .collect()
}

#[test]
fn every_shape_and_transposition_on_every_instruction_set() {
    let shapes = [
        (0, 3, 2),
        (2, 0, 3),
        (2, 3, 0),
        (1, 1, 1),
        (1, 77, 37),
        (1, 64, 64),
        (2, 5, 1),
        (6, 128, 64),
        (7, 129, 65),
        (13, 300, 100),
        (29, 14, 31),
        (487, 9, 20),
    ];
    for (m, k, n) in shapes {
        let dot = |i, j| (0..k).map(|step| entry(i, step) * entry(j + 5, step)).sum();
        let expected = table(m, n, dot);
        let doubled: Vec<f32> = expected.iter().map(|value| 2.0 * value).collect();
        let (a, at) = (table(m, k, entry), table(k, m, |step, i| entry(i, step)));
        let b = table(k, n, |step, j| entry(j + 5, step));
        let bt = table(n, k, |j, step| entry(j + 5, step));
        for set in InstructionSet::available() {
            for a in [Matrix::new(&a, m, k), Matrix::new(&at, k, m).transposed()] {
                for b in [Matrix::new(&b, k, n), Matrix::new(&bt, n, k).transposed()] {
                    let mut c = vec![f32::NAN; m * n];
                    set.run(|| multiply(a, b, &mut c));
                    assert_eq!(c, expected, "{m} x {k} x {n} on {set}");
                    set.run(|| multiply_add(a, b, &mut c));
                    assert_eq!(c, doubled, "{m} x {k} x {n} on {set}");
                }
            }
        }
    }
}
