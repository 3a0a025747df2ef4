//! A scrolling list of equally tall rows, of which only those in view exist.

use eightbyte_report::view::Window;
use gloo::events::EventListener;
use web_sys::HtmlElement;
use yew::prelude::*;

/// Windows start at multiples of this, and reach as far again on both sides of what is in view.
const MARGIN: u32 = 12;
/// Browsers stop growing an element at about 17 million pixels. Past this, a pixel of scrolling
/// stands for more than a pixel of rows.
const TALLEST: f64 = 15e6;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub class: Classes,
    pub label: &'static str,
    pub row_height: u32,
    pub total: u32,
    /// The index of the first child.
    pub first: u32,
    /// A row to bring into view when this changes, with a number that tells wishes apart.
    pub reveal: Option<(u32, u32)>,
    pub onwindow: Callback<Window>,
    pub children: Html,
}

#[component]
pub fn Scroller(props: &Props) -> Html {
    let (outer, inner, rows) = (use_node_ref(), use_node_ref(), use_node_ref());
    let natural = f64::from(props.total) * f64::from(props.row_height);
    let height = natural.min(TALLEST);
    let pitch = if natural > TALLEST {
        height / f64::from(props.total)
    } else {
        f64::from(props.row_height)
    };

    let measure = {
        let (outer, onwindow, row_height) =
            (outer.clone(), props.onwindow.clone(), props.row_height);
        move || {
            let Some(outer) = outer.cast::<HtmlElement>() else { return };
            let top = (f64::from(outer.scroll_top()) / pitch) as u32;
            let count = outer.client_height() as u32 / row_height + 3 * MARGIN;
            onwindow.emit(Window { first: (top / MARGIN).saturating_sub(1) * MARGIN, count });
        }
    };
    use_effect_with(props.total, {
        let measure = measure.clone();
        move |_| {
            measure();
            let listener = EventListener::new(&gloo::utils::window(), "resize", move |_| measure());
            move || drop(listener)
        }
    });
    // Set through the object model, since a strict content security policy forbids `style`.
    use_effect_with((height, f64::from(props.first) * pitch), {
        let (inner, rows) = (inner.clone(), rows.clone());
        move |&(height, top)| {
            for (node, property, pixels) in [(inner, "height", height), (rows, "top", top)] {
                node.cast::<HtmlElement>().map(|node| {
                    node.style().set_property(property, &format!("{}px", pixels as u32))
                });
            }
        }
    });
    use_effect_with(props.reveal, {
        let outer = outer.clone();
        move |reveal| {
            let Some(((row, _), outer)) = reveal.zip(outer.cast::<HtmlElement>()) else { return };
            let (top, line) = ((f64::from(row) * pitch) as i32, pitch as i32);
            if top < outer.scroll_top()
                || top + 3 * line > outer.scroll_top() + outer.client_height()
            {
                outer.set_scroll_top(top - line);
            }
        }
    });
    html! {
        <div ref={outer} class={classes!("scroller", props.class.clone())} role="group" aria-label={props.label}
            tabindex="0" onscroll={move |_| measure()}>
            <div ref={inner} class="extent"><div ref={rows} class="window">{ props.children.clone() }</div></div>
        </div>
    }
}
