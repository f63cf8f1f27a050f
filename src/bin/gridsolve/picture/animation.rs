//! Frames as a GIF.

use std::borrow::Cow;

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::canvas::Mix;
use super::caption;
use super::image::{Color, Picture};

/// The most frames before the last.
pub const FRAMES: usize = 48;
/// How long a frame is shown, in hundredths of a second.
const FRAME_TIME: u16 = 8;
const LAST_FRAME_TIME: u16 = 250;
/// The transparent entry of a frame's palette, which leaves the pixel as it was. The other 255 are colors.
const UNCHANGED: u8 = 0;
const MOST_COLORS: usize = 255;

/// At least one frame. All have one size.
pub struct Animation(Vec<Picture>);

impl Animation {
    /// Each frame comes with the words to put under it.
    pub(super) fn new(frames: Vec<(Picture, String)>) -> Self {
        Self(caption::label_frames(frames))
    }

    pub fn gif(&self) -> Result<Vec<u8>> {
        let Self(pictures) = self;
        let encode = |(index, picture): (usize, &Picture)| {
            let is_last = index + 1 == pictures.len();
            // Leaving out what has not changed makes the file many times smaller. The last frame stays longest, so it
            // is drawn whole, and keeps no rounding errors from earlier palettes.
            let before = index.checked_sub(1).filter(|_| !is_last).map(|before| &pictures[before]);
            let mut frame = frame(picture, before);
            frame.delay = if is_last { LAST_FRAME_TIME } else { FRAME_TIME };
            frame.make_lzw_pre_encoded();
            frame
        };
        let mut encoder = gif::Encoder::new(Vec::new(), pictures[0].width as u16, pictures[0].height as u16, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        for frame in pictures.par_iter().enumerate().map(encode).collect::<Vec<_>>() {
            encoder.write_lzw_pre_encoded_frame(&frame)?;
        }
        Ok(encoder.into_inner()?)
    }
}

/// The pixels of `picture` that differ from those of `before`.
///
/// The `gif` crate can choose a palette too, but past 256 colors it may give a changed pixel the transparent entry.
fn frame(picture: &Picture, before: Option<&Picture>) -> gif::Frame<'static> {
    let changed = || {
        let pixels = picture.pixels.iter().enumerate();
        pixels.filter(|&(pixel, color)| before.is_none_or(|before| before.pixels[pixel] != *color))
    };
    let mut counts: HashMap<Color, u64> = HashMap::default();
    for (_, &color) in changed() {
        *counts.entry(color).or_default() += 1;
    }

    let mut palette = vec![Color::default()];
    let mut index_of: HashMap<Color, u8> = HashMap::default();
    for group in group_colors(counts.into_iter().collect()) {
        index_of.extend(group.iter().map(|&(color, _)| (color, palette.len() as u8)));
        palette.push(group.iter().fold(Mix::default(), |mix, &(color, count)| mix + Mix::of(color, count)).color());
    }
    let mut indices = vec![UNCHANGED; picture.pixels.len()];
    for (pixel, color) in changed() {
        indices[pixel] = index_of[color];
    }
    gif::Frame {
        width: picture.width as u16,
        height: picture.height as u16,
        buffer: Cow::Owned(indices),
        palette: Some(palette.into_flattened()),
        transparent: Some(UNCHANGED),
        dispose: gif::DisposalMethod::Keep,
        ..gif::Frame::default()
    }
}

/// Uniform quantization: cuts the RGB cube into the smallest cubes that leave at most [`MOST_COLORS`] groups.
fn group_colors(mut counts: Vec<(Color, u64)>) -> Vec<Vec<(Color, u64)>> {
    let mut spacing = 1;
    loop {
        let cube = |&([red, green, blue], _): &(Color, u64)| [red / spacing, green / spacing, blue / spacing];
        counts.sort_by_cached_key(cube);
        let groups = || counts.chunk_by(|one, other| cube(one) == cube(other));
        if groups().count() <= MOST_COLORS {
            return groups().map(<[_]>::to_vec).collect();
        }
        spacing += 1;
    }
}
