//! WAV and SPHERE, built byte by byte.

use std::fs;
use std::io::{self, Read};

use sonoid_audio::{Audio, Cause};

use crate::support::*;

fn voice() -> Vec<f32> {
    sweep_16_bit(10_001)
}

/// Reads `bytes` from a pipe and from a file with a misleading name, which must agree.
#[track_caller]
fn read(bytes: &[u8]) -> Vec<f32> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("SA1.WAV");
    fs::write(&path, bytes).unwrap();
    let all = samples(&Audio::open(path).unwrap());
    assert_eq!(all, samples(&piped(bytes)));
    all
}

#[test]
fn wav_encodings_give_hand_worked_values() {
    let cases: [(u16, u16, &[u8], [f32; 2]); 9] = [
        (1, 8, &[0x00, 0xc0], [-1.0, 0.5]),
        (1, 12, &[0, 0x80, 0, 0x40], [-1.0, 0.5]),
        (1, 16, &[0, 0x80, 0, 0x40], [-1.0, 0.5]),
        (1, 24, &[0, 0, 0x80, 0, 0, 0x40], [-1.0, 0.5]),
        (1, 32, &[0, 0, 0, 0x80, 0, 0, 0, 0x40], [-1.0, 0.5]),
        (3, 32, &[0, 0, 0x80, 0xbf, 0, 0, 0x40, 0x40], [-1.0, 3.0]),
        (
            3,
            64,
            &[(-1_f64).to_le_bytes(), 0.5_f64.to_le_bytes()].concat(),
            [-1.0, 0.5],
        ),
        (6, 8, &[0xd5, 0x2a], [8.0 / 32_768.0, -32_256.0 / 32_768.0]),
        (7, 8, &[0xff, 0x80], [0.0, 32_124.0 / 32_768.0]),
    ];
    for (tag, bits, data, expected) in cases {
        let file = riff(&[format_chunk(tag, 1, 8000, bits), chunk(b"data", data)]);
        assert_eq!(read(&file), expected, "format {tag}, {bits} bits");
    }
}

#[test]
fn wrong_and_unknown_wav_lengths_are_read_in_full() {
    let data = 2 * voice().len() as u32;
    for (riff, data) in [
        (u32::MAX, u32::MAX),
        (0x7fff_f024, 0x7fff_f000),
        (0x8000_0024, 0x8000_0000),
        (0xffff_fff7, 0xffff_ffd3),
        (data + 36 - 8, data),
        (data + 36 + 8, data),
        (0, data),
        (0, 0),
        (36, 0),
        (data + 36, 0),
    ] {
        assert_eq!(
            read(&with_lengths(wav(&voice()), riff, data)),
            voice(),
            "{riff} {data}"
        );
    }
}

#[test]
fn chunks_around_the_samples_are_passed_over() {
    let cover = chunk(b"id3 ", &vec![0xff; 300_001]);
    let (format, data) = (
        format_chunk(1, 1, 16_000, 16),
        chunk(b"data", &pcm_16(&voice())),
    );
    let mut unpadded = chunk(b"bext", b"odd");
    unpadded.pop();
    let file = riff(&[cover.clone(), format.clone(), unpadded, data, cover.clone()]);
    assert_eq!(read(&file), voice());
    assert_eq!(read(&riff(&[format, chunk(b"data", &[]), cover])), []);
}

#[test]
fn rf64_takes_its_length_from_ds64() {
    let data = pcm_16(&voice());
    let sizes = [0, data.len() as u64, 0].map(u64::to_le_bytes).concat();
    let header = [chunk(b"ds64", &sizes), format_chunk(1, 1, 16_000, 16)].concat();
    let tail = chunk(b"LIST", b"INFO");
    let file = [
        &b"RF64\xff\xff\xff\xffWAVE"[..],
        &header,
        b"data\xff\xff\xff\xff",
        &data,
        &tail,
    ]
    .concat();
    assert_eq!(read(&file), voice());
}

#[test]
fn a_wav_that_is_shorter_than_it_says_gives_what_is_there() {
    let file = wav(&voice());
    for length in [12, 20, 43] {
        assert!(matches!(refusal(&piped(&file[..length])), Cause::CutOff));
    }
    for length in [44, 5000, file.len() - 1] {
        let found = samples_before_early_end(&piped(&file[..length]));
        assert_eq!(found, voice()[..(length - 44) / 2]);
    }
}

#[test]
fn samples_past_the_stated_size_are_read() {
    let paused = [voice(), vec![0.0; 3000], voice()].concat();
    // In the sweep, and at the start and in the middle of digital silence.
    for stated in [2000, 20_002, 21_000] {
        let audio = || piped(with_lengths(wav(&paused), stated + 36, stated));
        assert_eq!(samples_before_early_end(&audio()), paused, "{stated}");
        assert_eq!(
            audio().range(1.0..9.0).to_vec().unwrap().0,
            paused[16_000..]
        );
    }
    // A size that ends within a sample loses that sample, and does not shift the others.
    let found = samples_before_early_end(&piped(with_lengths(wav(&paused), 2037, 2001)));
    assert_eq!(found[1001..], paused[1001..]);
}

#[test]
fn aiff_and_caf_of_unknown_length_are_read_in_full() {
    for (name, chunk, length) in [
        ("sweep.aiff", b"SSND", &[0; 4][..]),
        ("sweep.aiff", b"SSND", &[0x7f, 0, 0, 8]),
        ("mu-law.caf", b"data", &[0xff; 8]),
    ] {
        let mut bytes = data(name);
        let at = bytes.windows(4).position(|w| w == chunk).unwrap() + 4;
        bytes[at..at + length.len()].copy_from_slice(length);
        assert_eq!(read(&bytes), read(&data(name)), "{name}");
    }
}

#[test]
fn joined_wavs_are_read_in_full_unless_the_rate_changes() {
    let doubled: Vec<f32> = voice().iter().flat_map(|&s| [s, s]).collect();
    let stereo = |rate| {
        riff(&[
            format_chunk(1, 2, rate, 16),
            chunk(b"data", &pcm_16(&doubled)),
        ])
    };
    assert_eq!(
        read(&[wav(&voice()), stereo(16_000), wav(&voice())].concat()),
        voice().repeat(3)
    );
    let cause = refusal(&piped([wav(&[0.0; 8000]), stereo(8000)].concat()));
    assert!(matches!(
        cause,
        Cause::RateChange {
            from_hz: 16_000,
            to_hz: 8000,
            seconds: 0.5
        }
    ));
}

#[test]
fn sphere_is_read_in_both_byte_orders_and_in_mu_law() {
    let little = pcm_16(&voice());
    let big: Vec<u8> = little.chunks(2).flat_map(|b| [b[1], b[0]]).collect();
    let fields = "sample_count -i 10001\nsample_rate -i 16000\nsample_n_bytes -i 2";
    for (order, data) in [("01", &little), ("10", &big)] {
        let file = sphere(&format!("{fields}\nsample_byte_format -s2 {order}"), data);
        assert_eq!(read(&file), voice());
        let cut = samples_before_early_end(&piped(&file[..file.len() - 2]));
        assert_eq!(cut, voice()[..10_000]);
    }
    let fields = "channel_count -i 2\nsample_rate -r 8000.0\nsample_coding -s4 ulaw";
    let call = piped(sphere(fields, &[0xff, 0x80, 0xff, 0x00])).channel(2);
    assert_eq!(
        call.to_vec().unwrap(),
        (vec![32_124.0 / 32_768.0, -32_124.0 / 32_768.0], 8000)
    );
}

#[test]
fn bad_sphere_headers_are_refused() {
    for fields in [
        "sample_coding -s4 ulaw",
        "sample_coding -s4 ulaw\nsample_rate -i -8000",
        "sample_coding -s4 ulaw\nsample_rate -i 8000\nchannel_count -i 0",
        "sample_coding -s4 ulaw\nsample_rate -i 8000\nsample_count -i many",
    ] {
        assert!(
            matches!(
                refusal(&piped(sphere(fields, &[0; 8]))),
                Cause::Malformed(_)
            ),
            "{fields}"
        );
    }
    assert!(matches!(
        refusal(&piped(b"NIST_1A\n99999999")),
        Cause::Malformed(_)
    ));
}

#[test]
fn rare_formats_are_named_with_a_command() {
    let shorten = sphere("sample_coding -s26 pcm,embedded-shorten-v2.00", b"ajkg");
    let wide = riff(&[format_chunk(1, 1, 8000, 64), chunk(b"data", &[0; 8])]);
    let au = b".snd\0\0\0\x18\0\0\0\0\0\0\0\x03".to_vec();
    for (bytes, name) in [(shorten, "shorten"), (wide, "64-bit"), (au, "Sun AU")] {
        let audio = Audio::from_reader(io::Cursor::new(bytes), "Ada's call");
        let message = audio.to_vec().unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
        assert!(
            message.ends_with(r"ffmpeg -i 'Ada'\''s call' converted.flac"),
            "{message}"
        );
    }
}

#[test]
fn what_is_not_audio_says_so() {
    assert!(matches!(refusal(&piped([])), Cause::Empty));
    let no_frames = [&b"fLaC\x80"[..], &data("sweep.flac")[5..22], &[0; 20]].concat();
    assert!(matches!(refusal(&piped(no_frames)), Cause::Empty));
    for bytes in [
        &b"caffeine"[..],
        b"ID3 tags",
        b"RIFF\x04\0\0\0WEBP",
        &[0; 5000],
        &pcm_16(&voice()),
    ] {
        assert!(matches!(refusal(&piped(bytes)), Cause::NotAudio));
    }
}

#[test]
fn a_nan_in_a_file_names_the_file_and_the_place() {
    let mut signal = [0.1_f32; 10_000];
    signal[6000] = f32::NAN;
    let data = chunk(b"data", signal.map(f32::to_le_bytes).as_flattened());
    let error = piped(riff(&[format_chunk(3, 1, 8000, 32), data]))
        .to_vec()
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "the pipe: sample 6000 (at 0.750 s) is not a finite number"
    );
}

#[test]
fn a_file_can_be_read_again_and_a_reader_cannot() {
    let file = Audio::open(data_path("sweep.flac")).unwrap();
    assert_eq!(samples(&file), samples(&file));
    let reader = piped(wav(&voice()));
    assert_eq!(samples(&reader.clone()), voice());
    assert!(matches!(refusal(&reader), Cause::AlreadyRead));
    for name in ["missing.wav", ""] {
        let error = Audio::open(data_path(name)).unwrap_err().to_string();
        assert!(
            error.starts_with(data_path(name).to_str().unwrap()),
            "{error}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_path_of_a_pipe_is_a_reader() {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    let (reader, mut writer) = io::pipe().unwrap();
    let audio = Audio::open(format!("/dev/fd/{}", reader.as_raw_fd())).unwrap();
    writer.write_all(&wav(&[0.5; 100])).unwrap();
    let mut pass = audio.samples().unwrap();
    drop(writer);
    assert_eq!(pass.next_piece().unwrap().unwrap(), [0.5; 100]);
    assert!(matches!(refusal(&audio), Cause::AlreadyRead));
}

#[test]
fn a_failing_reader_is_not_the_end_of_the_audio() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let endless_wav = with_lengths(wav(&voice()), u32::MAX, u32::MAX);
    for bytes in [
        endless_wav,
        data("sweep.flac"),
        data("sweep.aac"),
        data("aac.m4a"),
    ] {
        let audio = Audio::from_reader(io::Cursor::new(bytes).chain(Broken), "socket");
        assert!(
            matches!(refusal(&audio), Cause::Io(e) if e.kind() == io::ErrorKind::ConnectionReset)
        );
    }
}
