/** The inspector's one style sheet. Lengths are in pixels, since `rem` is the page's to set. */

const FRAME = `
/* Important, so that no rule of the page's for every element reaches in. */
:host { all: initial !important; display: block !important; height: 100% !important; }
:host([docked]) { display: contents !important; }
* { box-sizing: border-box; margin: 0; min-width: 0; }
[hidden] { display: none !important; }

.panel {
  --panel: #0d0e1a; --well: #161829; --raised: #20233a; --line: #292c46;
  --text: #eef0ff; --quiet: #9ba1c2; --accent: #a99bff;
  --exclusive: #ff7b84; --shared: #6db8ff; --good: #6fdcaa; --warm: #ffcb6b;
  --mono: ui-monospace, 'SF Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace;
  display: flex; flex-direction: column; height: 100%; min-height: 240px; overflow: hidden;
  background: var(--panel); color: var(--text); color-scheme: dark; direction: ltr;
  font: 13px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums;
  scrollbar-color: var(--line) transparent;
}
:host([docked]) .panel {
  position: fixed; inset: 0 0 0 auto; z-index: 2147483647; min-height: 0;
  width: clamp(340px, var(--width, 480px), 100vw);
  border-left: 1px solid var(--line); box-shadow: 0 0 32px #0009;
}
@media (max-width: 640px) and (orientation: portrait) {
  :host([docked]) .panel {
    inset: auto 0 0; width: auto; height: 60dvh;
    border: 0; border-top: 1px solid var(--line); border-radius: 12px 12px 0 0;
  }
  .grip { display: none; }
}
:host([docked]) .panel.collapsed {
  inset: auto 8px 8px auto; width: auto; height: auto; max-width: calc(100vw - 16px);
  border: 1px solid var(--line); border-radius: 10px;
}
.grip { position: absolute; inset: 0 auto 0 0; z-index: 2; width: 5px; cursor: ew-resize; touch-action: none; }
.grip:hover { background: var(--accent); }

header { display: flex; flex: none; gap: 4px; align-items: center; }
.panel > header { padding: 7px 8px 7px 14px; }
h1 { flex: 1; padding-right: 8px; overflow: hidden; font-size: 14px; white-space: nowrap; }
h1 span { font-weight: 400; }
.body { display: flex; flex: 1; flex-direction: column; min-height: 0; overflow: hidden auto; container-type: size; }
.vitals { display: flex; flex: none; flex-wrap: wrap; gap: 0 16px; padding: 0 14px 2px; color: var(--quiet); font-size: 12px; }
.welcome { display: grid; flex: 1; place-content: center; justify-items: center; text-align: center; }

[role=tablist] { display: flex; flex: none; padding: 0 4px; overflow-x: auto; border-bottom: 1px solid var(--line); scrollbar-width: none; }
[role=tab] { flex: none; padding: 8px 10px 7px; border-bottom: 2px solid transparent; color: var(--quiet); font-weight: 500; }
[role=tab]:hover { color: var(--text); }
[role=tab][aria-selected=true] { border-color: var(--accent); color: var(--text); }
[role=tabpanel] { display: flex; flex: 1 0 0; min-height: 160px; }
[tabindex='-1']:not(button) { outline: 0; }

.split, .column { display: flex; flex: 1; flex-direction: column; min-height: 0; }
.columns { display: flex; flex: 1; min-height: 0; }
.columns > * + * { border-left: 1px solid var(--line); }
.scroll { position: relative; flex: 1; min-height: 0; padding-bottom: 8px; overflow: hidden auto; overscroll-behavior: contain; }
.toolbar { display: flex; flex: none; gap: 6px; align-items: center; padding: 8px 8px 4px; }
.toolbar > input, .toolbar > select { flex: 1; width: 0; }
.details { flex: none; max-height: 42%; padding-bottom: 8px; overflow: hidden auto; overscroll-behavior: contain; scroll-padding-top: 44px; border-top: 1px solid var(--line); background: var(--well); }
.details.tall { height: 56%; max-height: none; }
.details > header { position: sticky; top: 0; z-index: 1; gap: 8px; padding: 7px 8px 5px 14px; background: var(--well); }
.details > header > :nth-child(2) { flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.details > header > select { max-width: 170px; margin-left: auto; }
.hint { font-size: 12px; }
.hint .usage { padding: 2px 14px; color: var(--quiet); }
@container (max-width: 400px) {
  [role=tab] { flex: auto; padding-inline: 4px; text-align: center; }
}
/* With no room for both, an open entity takes the list's place, and a hint gives way. */
@container (max-width: 759px) and (max-height: 480px) {
  .column:has(+ .tall), .details:has(.hint) { display: none; }
  .details.tall { flex: 1; height: auto; border-top: 0; }
}
@container (min-width: 760px) {
  .split { flex-direction: row; }
  .details, .details.tall { width: 42%; height: auto; max-height: none; border-top: 0; border-left: 1px solid var(--line); }
}
`;

const CONTROLS = `
h2 { font-size: 14px; overflow-wrap: anywhere; }
h3 { display: flex; gap: 8px; padding: 10px 14px 4px; color: var(--quiet); font-size: 11px; font-weight: 600; letter-spacing: .03em; overflow-wrap: anywhere; }
h3 span { flex: none; margin-left: auto; font-weight: 400; }
code { color: var(--quiet); font: 11.5px/1.5 var(--mono); overflow-wrap: anywhere; }
svg { flex: none; width: 16px; height: 16px; fill: none; stroke: currentColor; stroke-width: 1.6; stroke-linecap: round; stroke-linejoin: round; }
.quiet { color: var(--quiet); }
.faded { opacity: .55; }
.name { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.figure { text-align: right; white-space: nowrap; }
.note { padding: 8px 14px 4px; color: var(--quiet); font-size: 12px; }
.problem { flex: none; margin: 4px 8px; padding: 5px 9px; border-left: 3px solid var(--warm); border-radius: 4px; background: #ffcb6b1c; color: #ffe0a3; font-size: 12px; overflow-wrap: anywhere; }

button, input, select, textarea { color: inherit; font: inherit; }
button { padding: 0; border: 0; background: none; text-align: left; cursor: pointer; touch-action: manipulation; }
button:disabled { opacity: .35; cursor: default; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
.icon, .plain { display: inline-flex; flex: none; gap: 5px; align-items: center; justify-content: center; height: 28px; border-radius: 6px; white-space: nowrap; }
.icon { width: 28px; color: var(--quiet); }
.plain { padding: 0 10px; background: var(--raised); }
.icon:enabled:hover, .plain:enabled:hover { background: var(--line); color: var(--text); }
.plain[aria-pressed=true], .chip { background: #a99bff2e; color: var(--accent); }
.pause { width: 96px; padding: 0 4px 0 0; }
.plain.paused { background: var(--warm); color: #1c1400; font-weight: 600; }
.link { overflow-wrap: anywhere; }
.link:hover { text-decoration: underline; }
.link:not(.rule) { color: var(--accent); }
.link.component, .link.resource, .link.event { font-weight: 600; }

input, select, textarea { height: 28px; padding: 0 8px; border: 1px solid var(--line); border-radius: 6px; background: var(--panel); }
select { padding: 0 4px; text-overflow: ellipsis; }
::placeholder { color: var(--quiet); }
[aria-invalid=true] { border-color: var(--warm); outline-color: var(--warm); }
[type=checkbox], [type=range] { height: 16px; padding: 0; accent-color: var(--accent); cursor: pointer; }
[role=switch] { flex: none; width: 26px; height: 15px; border: 0; border-radius: 8px; appearance: none; background: radial-gradient(circle at 8px 50%, var(--quiet) 4.5px, #0000 5.5px) var(--line); }
[role=switch]:checked { background: radial-gradient(circle at 18px 50%, var(--panel) 4.5px, #0000 5.5px) var(--accent); }
[role=switch]:focus-visible { outline-offset: 2px; }

.badge { display: inline-flex; flex: none; gap: 3px; align-items: center; padding: 0 6px; border: 1px solid var(--line); border-radius: 9px; color: var(--quiet); font-size: 10.5px; font-weight: 500; line-height: 16px; white-space: nowrap; }
.badge svg { width: 11px; height: 11px; stroke-width: 1.9; }
.badge.exclusive { border-color: var(--exclusive); border-radius: 3px; background: var(--exclusive); color: #26040a; font-weight: 700; }
.badge.shared { border-color: var(--shared); color: var(--shared); }
.badge.able { border-color: #6fdcaa55; color: var(--good); }
.badge.fused { border-color: #ffcb6b66; color: var(--warm); }

.row { display: flex; gap: 6px; align-items: center; width: 100%; height: 26px; padding: 0 8px 0 11px; border-left: 3px solid transparent; }
.row .name { flex: 1; }
.row:hover { background: var(--well); opacity: 1; }
.row[aria-pressed=true] { border-color: var(--accent); background: #a99bff2e; }
.row[data-mode=exclusive] { border-color: var(--exclusive); background: #ff5a6626; }
.row[data-mode=shared] { border-left: 3px dotted var(--shared); background: #3f9dff1f; }
@media (pointer: coarse) {
  .row, .icon, .plain, .toolbar > select, .toolbar > [type=search] { height: 32px; }
  .icon { width: 32px; }
}
`;

const RULES = `
.usages { padding: 2px 14px 6px; }
.usage { display: flex; gap: 8px; align-items: center; padding: 2px 0; }
.usage .badge { justify-content: center; width: 78px; }
.usage code { flex: 1; text-align: right; }
dl { display: grid; grid-template-columns: 78px 1fr; gap: 3px 8px; padding: 2px 14px 6px; }
dt { color: var(--quiet); white-space: nowrap; font-size: 12px; line-height: 19px; }
dl + .usages, .usages + dl { padding-top: 8px; border-top: 1px solid var(--line); }
dd code { color: var(--text); }
pre { margin: 0 8px; padding: 6px 8px; overflow-x: auto; border-radius: 6px; background: var(--well); font: 11.5px/1.5 var(--mono); }
.cause { display: flex; flex-wrap: wrap; gap: 0 5px; }
.cause em { font-style: normal; font-weight: 600; }
.cause .rule:has(+ .link)::after { content: ','; color: var(--quiet); }

.stage { display: flex; gap: 8px; padding: 3px 10px; background: linear-gradient(var(--line) 0 0) 20px 0 / 2px 100% no-repeat; content-visibility: auto; contain-intrinsic-size: auto 64px; }
.number { flex: none; align-self: start; min-width: 22px; margin-top: 5px; padding: 0 4px; border-radius: 11px; background: var(--line); font-size: 11px; font-weight: 600; line-height: 22px; text-align: center; }
.cards { display: grid; flex: 1; grid-template-columns: repeat(auto-fit, minmax(min(180px, 100%), 1fr)); gap: 4px; }
.card { border: 1px solid var(--line); border-radius: 7px; background: var(--well); }
.card:hover { border-color: #41456b; }
.card.selected { border-color: var(--accent); }
.title { display: flex; flex-wrap: wrap; gap: 3px 6px; align-items: center; width: 100%; padding: 5px 8px; font-weight: 600; }
.title::before { content: ''; width: 9px; height: 9px; border-radius: 2px; background: hsl(var(--hue) 70% 70%); }
.title .name { max-width: calc(100% - 16px); }
.title > :nth-last-child(2) { margin-right: auto; }
.abilities { display: flex; gap: 4px; }
.waits { display: flex; flex-wrap: wrap; gap: 0 6px; padding: 0 8px 5px; font-size: 12px; }
.waits > div { flex: 1 1 150px; }

.timeline { padding: 0 10px 0 14px; font-size: 11px; }
.track { display: grid; grid-template-columns: 58px 1fr 34px; align-items: center; padding: 2px 0; }
.spans { position: relative; height: 24px; overflow: hidden; border-radius: 4px; background: var(--well); }
.span { position: absolute; inset-block: 0; min-width: 1px; overflow: hidden; background-color: hsl(var(--hue, 240) 70% 70%); box-shadow: -1px 0 var(--panel); color: #0b0c17; font-weight: 600; line-height: 24px; text-indent: 4px; white-space: nowrap; cursor: pointer; }
.span.select, .span.apply { background-image: repeating-linear-gradient(135deg, #0000 0 3px, #0003 3px 5px); }
.span.faded { opacity: .25; }
.axis { display: flex; justify-content: space-between; margin: 0 34px 0 58px; }

table { width: 100%; border-spacing: 0; table-layout: fixed; }
th, td { height: 28px; padding: 0 6px; font-weight: 400; text-align: left; }
th:first-child { padding-left: calc(14px + min(var(--depth, 0), 6) * 14px); }
thead th { position: sticky; top: 0; z-index: 1; border-bottom: 1px solid var(--line); background: var(--panel); color: var(--quiet); font-size: 11px; font-weight: 600; }
thead .figure { width: 76px; }
thead th:last-child { width: 20%; }
td:last-child { padding-right: 14px; }
tbody tr:hover, tr.set { background: var(--well); }
tr.set > * { font-weight: 600; }
label { display: flex; gap: 8px; align-items: center; cursor: pointer; }
.meter { height: 6px; overflow: hidden; border-radius: 3px; background: var(--raised); }
.meter div { height: 100%; border-radius: inherit; background: var(--accent); }
`;

const VALUES = `
.row.entity code { flex: none; min-width: 52px; color: var(--text); }
.chips { flex-wrap: wrap; padding-top: 2px; }
.plain.chip { max-width: 100%; height: 24px; padding-right: 5px; }
.pager { gap: 2px; padding: 3px 8px 3px 14px; border-top: 1px solid var(--line); font-size: 12px; }
.pager .name { flex: 1; }
.pager input { margin: 0 8px; }
.values { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr)); gap: 6px; align-items: start; padding: 4px 8px; }
.value { padding: 0 4px 0 10px; border: 1px solid var(--line); border-radius: 7px; background: #1a1d31; }
.value:has(.field) { padding-bottom: 5px; }
.value header { gap: 8px; min-height: 30px; }
.value header .quiet { flex: 1; font-size: 12px; }
.value .plain { height: 24px; font-size: 12px; }
h4 { color: var(--accent); font-size: 13px; }
.field { display: grid; grid-template-columns: 28% 1fr 46px; gap: 0 8px; align-items: center; padding: 1px 0; }
.field .problem { grid-column: 1 / -1; margin: 4px 6px 4px 0; }
.field .note { grid-column: 1 / -1; padding: 2px 0; color: var(--warm); overflow-wrap: anywhere; }
figure { padding: 4px 6px 4px 0; font-size: 12px; }
canvas { display: block; width: min(100%, 256px * var(--aspect)); min-width: 12px; min-height: 12px; aspect-ratio: var(--aspect); max-height: 256px; outline: 1px solid var(--line); image-rendering: pixelated; cursor: crosshair; }
.elements { margin: 2px 0 4px; padding-left: 8px; border-left: 2px solid var(--line); }
.editor { display: flex; gap: 4px; align-items: center; min-height: 26px; }
.editor > :first-child:not([type=checkbox]) { flex: 1; width: 0; }
.editor input:not([type=checkbox]), .editor select, textarea { height: 26px; font: 12px/18px var(--mono); }
textarea { padding-block: 3px; resize: none; }
@supports (field-sizing: content) { textarea { height: auto; max-height: 120px; field-sizing: content; } }
.editor input[readonly] { border-color: transparent; background: none; }
`;

export const STYLES = FRAME + CONTROLS + RULES + VALUES;
