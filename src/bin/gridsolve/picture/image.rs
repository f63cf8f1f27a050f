//! Pixels, and their PNG file.

use anyhow::Result;

/// Red, green and blue.
pub type Color = [u8; 3];

/// The background of beam pictures, time views and captions.
pub const NIGHT: Color = [18, 22, 36];

pub struct Picture {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) pixels: Vec<Color>,
    /// What the colors mean, where that depends on the grid.
    pub legend: Option<String>,
}

impl Picture {
    pub fn png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        if let Some(legend) = &self.legend {
            encoder.add_text_chunk("Description".into(), legend.clone())?;
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
