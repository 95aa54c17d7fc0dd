//! Three views of the map from above, as SVG: the player's route, the agent's, and the utilities.

use std::fmt::{self, Write};
use std::ops::Range;

use crate::geometry::{Position, seconds};
use crate::model::Model;
use crate::planner::Planner;
use crate::recording::Recording;

/// The longer side of a view, and the space around it, in pixels.
const SIDE: f64 = 440.0;
const MARGIN: f64 = 24.0;
const HEADING: f64 = 48.0;
const LEGEND: f64 = 44.0;
/// The colours of the nodes, from the lowest utility to the highest.
const SHADES: [&str; 8] =
    ["#fde725", "#a0da39", "#4ac16d", "#1fa187", "#277f8e", "#365c8d", "#46327e", "#440154"];
const STYLE: &str = "text{font:13px sans-serif;fill:#333}.title{font-weight:bold;font-size:15px}\
    path{fill:none;stroke-linecap:round;stroke-linejoin:round}\
    .map{stroke:#e2e2e2;stroke-width:5}.route{stroke-width:1.2;stroke-opacity:.8}\
    .item{fill:#fff;stroke:#000;stroke-width:1.2}.start{fill:#d00;stroke:#fff;stroke-width:1.5}";

impl Model {
    /// An SVG picture of the map, the player's route, the `agent`'s, and the utilities at its start.
    pub fn picture(&self, agent: &Recording) -> String {
        let mut painter = Painter::new(self);
        painter.paint(agent).expect("a string takes any text");
        painter.svg
    }
}

struct Painter<'a> {
    model: &'a Model,
    /// The map's point at the top left of a view.
    corner: [f64; 2],
    scale: f64,
    /// The width and height of one view, in pixels.
    size: [f64; 2],
    svg: String,
}

impl<'a> Painter<'a> {
    fn new(model: &'a Model) -> Self {
        let items = model.strategy().items.iter().map(|item| &item.place);
        let points = model.strategy().graph.nodes.iter().chain(items);
        let [(west, east), (south, north)] = [0, 1].map(|axis| {
            let values = points.clone().map(|point| point[axis]);
            values
                .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
        });
        let scale = SIDE / (east - west).max(north - south).max(1.0);
        // Even the view of a narrow map must be wide enough for its headings.
        let size = [(scale * (east - west)).max(0.75 * SIDE), scale * (north - south)];
        Self { model, corner: [west, north], scale, size, svg: String::new() }
    }

    fn paint(&mut self, agent: &Recording) -> fmt::Result {
        let source = &self.model.source;
        let strategy = self.model.strategy();
        let width = 3.0 * (self.size[0] + 2.0 * MARGIN);
        let height = HEADING + self.size[1] + 2.0 * MARGIN + LEGEND;
        writeln!(
            self.svg,
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0} {height:.0}" width="{width:.0}" height="{height:.0}">
<title>Imitation on {}</title><style>{STYLE}</style><rect width="100%" height="100%" fill="#fff"/>"##,
            escaped(&source.map)
        )?;
        self.define_map()?;

        let minutes = |frames: usize| seconds(frames) / 60.0;
        let did = |frames, pickups| format!("{:.1} minutes, {pickups} pickups", minutes(frames));
        let title = format!("The player on {}", source.map);
        self.view(0, &title, &did(source.frames, source.pickups), |painter| {
            let nodes =
                |route: &Vec<usize>| route.iter().map(|&n| strategy.graph.nodes[n]).collect();
            painter.routes("#0b62b0", source.routes.iter().map(nodes))
        })?;
        let pickups = agent.frames.iter().map(|frame| frame.pickups.len()).sum();
        self.view(1, "The agent", &did(agent.frames.len(), pickups), |painter| {
            let positions =
                |part: Range<usize>| agent.frames[part].iter().map(|f| f.pose.position).collect();
            painter.routes("#d55e00", agent.stretches().into_iter().map(positions))
        })?;
        self.view(2, "Utilities", "at the agent's start, by rank", Self::utilities)?;
        self.legend(height - LEGEND / 2.0)?;
        writeln!(self.svg, "</svg>")
    }

    /// Defines the edges, and the marks that go on top, for each view to use.
    fn define_map(&mut self) -> fmt::Result {
        let graph = &self.model.strategy().graph;
        let items = &self.model.strategy().items;
        let edges =
            graph.edges.iter().zip(&graph.nodes).flat_map(|(edges, &from)| {
                edges.iter().map(move |edge| [from, graph.nodes[edge.to]])
            });
        let lines: String = edges.map(|ends| self.line(&ends)).collect();
        writeln!(self.svg, r#"<defs><path id="map" class="map" d="{lines}"/><g id="marks">"#)?;
        for item in items {
            let [x, y] = self.pixel(item.place);
            let name = escaped(&item.name);
            writeln!(
                self.svg,
                r#"<circle class="item" cx="{x:.1}" cy="{y:.1}" r="3"><title>{name}</title></circle>"#
            )?;
        }
        let [x, y] = self.pixel(graph.nodes[graph.starts[0].node]);
        writeln!(self.svg, r#"<circle class="start" cx="{x:.1}" cy="{y:.1}" r="6"/></g></defs>"#)
    }

    fn view(
        &mut self,
        column: u8,
        title: &str,
        note: &str,
        content: impl FnOnce(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        let left = self.left(column);
        let top = HEADING + MARGIN;
        writeln!(
            self.svg,
            r#"<text class="title" x="{left:.0}" y="26">{}</text>"#,
            escaped(title)
        )?;
        writeln!(self.svg, r#"<text x="{left:.0}" y="44">{note}</text>"#)?;
        writeln!(self.svg, r##"<g transform="translate({left:.0} {top})"><use href="#map"/>"##)?;
        content(self)?;
        writeln!(self.svg, r##"<use href="#marks"/></g>"##)
    }

    fn routes(&mut self, colour: &str, routes: impl Iterator<Item = Vec<Position>>) -> fmt::Result {
        let lines: String = routes.map(|route| self.line(&route)).collect();
        writeln!(self.svg, r#"<path class="route" stroke="{colour}" d="{lines}"/>"#)
    }

    /// Draws the nodes, coloured by utility. Utilities span many orders of magnitude, so each shade
    /// has an equal share of the nodes.
    fn utilities(&mut self) -> fmt::Result {
        let atlas = &self.model.atlas;
        let nodes = &self.model.strategy().graph.nodes;
        let memberships =
            Planner::at_spawn(atlas).memberships(atlas, &vec![true; atlas.strategy.items.len()]);
        let mut ranked: Vec<_> =
            (0..nodes.len()).map(|node| (atlas.worth(node, &memberships), nodes[node])).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (shade, part) in SHADES.iter().zip(ranked.chunks(nodes.len().div_ceil(SHADES.len()))) {
            let dots: String = part.iter().map(|&(_, node)| self.line(&[node]) + "h0").collect();
            writeln!(self.svg, r#"<path stroke="{shade}" stroke-width="5" d="{dots}"/>"#)?;
        }
        Ok(())
    }

    fn legend(&mut self, y: f64) -> fmt::Result {
        let left = self.left(0);
        let right = self.left(2);
        let text = y + 4.5;
        writeln!(
            self.svg,
            r#"<g transform="translate({left:.0} 0)"><circle class="start" cx="6" cy="{y:.0}" r="6"/><text x="18" y="{text:.0}">start</text>
<circle class="item" cx="76" cy="{y:.0}" r="3"/><text x="86" y="{text:.0}">item</text>
<path class="map" d="M136 {y:.0}h20"/><text x="166" y="{text:.0}">the learned map</text></g>
<g transform="translate({right:.0} 0)"><text y="{text:.0}">low</text><text x="200" y="{text:.0}">high</text>"#
        )?;
        for (shade, x) in SHADES.iter().zip((32..).step_by(20)) {
            writeln!(
                self.svg,
                r#"<rect x="{x}" y="{:.0}" width="20" height="10" fill="{shade}"/>"#,
                y - 5.0
            )?;
        }
        writeln!(self.svg, "</g>")
    }

    fn left(&self, column: u8) -> f64 {
        MARGIN + f64::from(column) * (self.size[0] + 2.0 * MARGIN)
    }

    fn pixel(&self, [x, y, _]: Position) -> [f64; 2] {
        [self.scale * (x - self.corner[0]), self.scale * (self.corner[1] - y)]
    }

    /// The `d` attribute of an SVG path through `points`.
    fn line(&self, points: &[Position]) -> String {
        let pixels = points.iter().map(|&point| self.pixel(point));
        let pairs: Vec<_> = pixels.map(|[x, y]| format!("{x:.1} {y:.1}")).collect();
        if pairs.is_empty() { String::new() } else { format!("M{}", pairs.join(" ")) }
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
