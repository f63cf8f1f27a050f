//! The caption under a picture: a line of text, or a color bar.

use std::convert::Infallible;

use embedded_graphics::mono_font::ascii::FONT_8X13;
use embedded_graphics::mono_font::{MonoFont, MonoTextStyle};
use embedded_graphics::pixelcolor::{Rgb888, RgbColor};
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Size};
use embedded_graphics::text::{Baseline, Text};

use super::image::{Color, NIGHT, Picture};

const FONT: MonoFont = FONT_8X13;
const LETTER_WIDTH: usize = FONT.character_size.width as usize;
const MARGIN: usize = 8;
/// The heights of a line of text, of the bar, of its ticks, and of the whole color bar with its title and its labels.
pub const LINE_HEIGHT: usize = 20;
const BAR_HEIGHT: usize = 6;
const TICK_HEIGHT: usize = 2;
pub const COLOR_BAR_HEIGHT: usize = 2 * LINE_HEIGHT + BAR_HEIGHT + TICK_HEIGHT;

/// A number under a color bar. Its `position` is from 0 at the left end to 1 at the right.
pub struct Tick {
    pub position: f64,
    pub value: u64,
}

/// Puts each label under its frame. All frames are widened to fit the longest label.
pub fn label_frames(frames: Vec<(Picture, String)>) -> Vec<Picture> {
    let width = frames.iter().map(|(_, label)| text_width(label)).max().unwrap_or(0) + 2 * MARGIN;
    let label = |(frame, label): (Picture, String)| {
        let (top, mut frame) = (frame.height, enlarged(frame, width, LINE_HEIGHT));
        write(&mut frame, MARGIN, top, &label);
        frame
    };
    frames.into_iter().map(label).collect()
}

/// Puts a bar under `picture`, with the color of each position from 0 to 1. `ticks` are in rising order.
pub fn with_color_bar(picture: Picture, title: &str, color: impl Fn(f64) -> Color, ticks: &[Tick]) -> Picture {
    let (top, mut picture) = (picture.height, enlarged(picture, text_width(title) + 2 * MARGIN, COLOR_BAR_HEIGHT));
    write(&mut picture, MARGIN, top, title);

    let (width, bar_top) = (picture.width, top + LINE_HEIGHT);
    let last_step = width - 2 * MARGIN - 1;
    for y in bar_top..bar_top + BAR_HEIGHT {
        for step in 0..=last_step {
            picture.pixels[y * width + MARGIN + step] = color(step as f64 / last_step as f64);
        }
    }

    // From the right, so that the last value is never the one that lacks room.
    let (tick_top, mut free_before) = (bar_top + BAR_HEIGHT, width);
    for tick in ticks.iter().rev() {
        let (x, label) = (MARGIN + (tick.position * last_step as f64) as usize, tick.value.to_string());
        let left = x.saturating_sub(text_width(&label) / 2).clamp(MARGIN / 2, width - MARGIN / 2 - text_width(&label));
        if left + text_width(&label) <= free_before {
            for y in tick_top..tick_top + TICK_HEIGHT {
                picture.pixels[y * width + x] = [255; 3];
            }
            write(&mut picture, left, tick_top + TICK_HEIGHT, &label);
            free_before = left.saturating_sub(LETTER_WIDTH);
        }
    }
    picture
}

fn text_width(text: &str) -> usize {
    text.len() * LETTER_WIDTH
}

/// Pads `picture` on the right to at least `width`, and adds `more_lines` of pixels below it.
fn enlarged(picture: Picture, width: usize, more_lines: usize) -> Picture {
    let (width, height) = (width.max(picture.width), picture.height + more_lines);
    let mut pixels = vec![NIGHT; width * height];
    for (line, old) in pixels.chunks_mut(width).zip(picture.pixels.chunks(picture.width)) {
        line[..old.len()].copy_from_slice(old);
    }
    Picture { width, height, pixels, ..picture }
}

/// Writes a line of text whose top is at `y`.
fn write(picture: &mut Picture, x: usize, y: usize, text: &str) {
    let middle = Point::new(x as i32, (y + LINE_HEIGHT / 2) as i32);
    let Ok(_) =
        Text::with_baseline(text, middle, MonoTextStyle::new(&FONT, Rgb888::WHITE), Baseline::Middle).draw(picture);
}

impl OriginDimensions for Picture {
    fn size(&self) -> Size {
        Size::new(self.width as u32, self.height as u32)
    }
}

impl DrawTarget for Picture {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(Point { x, y }, color) in pixels {
            self.pixels[y as usize * self.width + x as usize] = [color.r(), color.g(), color.b()];
        }
        Ok(())
    }
}
