import { raw } from 'hono/html';
import type { HtmlEscapedString } from 'hono/utils/html';
import type { ProductId } from '../store/products.ts';

const CLAY_COLOR = '#d8b48f';
const drawHighlight = (path: string) =>
  `<path d="${path}" fill="none" stroke="#fff" stroke-opacity=".35" stroke-width="4" stroke-linecap="round"/>`;
const drawHandle = (path: string, color: string) =>
  `<path d="${path}" fill="none" stroke="${color}" stroke-width="9" stroke-linecap="round"/>`;

const drawMug = (glaze: string, shade: string) =>
  `${drawHandle('M124 72c34-6 34 46 0 42', shade)}
  <path d="M58 56h70v64q0 16-16 16H74q-16 0-16-16z" fill="${CLAY_COLOR}"/>
  <path d="M58 56h70v60q-18 8-35 3t-35 1z" fill="${glaze}"/>
  <ellipse cx="93" cy="56" rx="35" ry="6" fill="${shade}"/>${drawHighlight('M68 72v32')}`;

const DRAWINGS: Record<ProductId, string> = {
  'blue-mug': drawMug('#3560b8', '#274a94'),
  'white-mug': `${drawMug('#fbf8f1', '#d9d2c3')}<g fill="#8a7a66">
    <circle cx="82" cy="80" r="1"/><circle cx="108" cy="74" r="1.2"/><circle cx="116" cy="98" r="1"/>
    <circle cx="94" cy="102" r="1.3"/><circle cx="76" cy="108" r=".9"/><circle cx="99" cy="88" r=".8"/></g>`,
  'green-teapot': `${drawHandle('M134 78c36-10 34 42 2 40', '#3c6b52')}
    <path d="M66 118C44 114 46 84 30 72l12-3c12 10 12 22 26 22z" fill="#3c6b52"/>
    <circle cx="101" cy="48" r="6" fill="${CLAY_COLOR}"/><path d="M80 66q21-26 42 0z" fill="#3c6b52"/>
    <path d="M78 64h46c26 18 26 56 2 72H76c-24-16-24-54 2-72z" fill="#4f8767"/>${drawHighlight('M78 80q-10 14-6 30')}`,
  'serving-bowl': `<rect x="78" y="126" width="44" height="10" rx="3" fill="${CLAY_COLOR}"/>
    <path d="M34 78h132c-2 32-26 52-66 52S36 110 34 78z" fill="#d99a2b"/>
    <ellipse cx="100" cy="78" rx="66" ry="10" fill="#b57a1a"/>${drawHighlight('M50 96q8 16 24 21')}`,
  'tall-vase': `<path d="M86 24h28c-6 24 18 38 18 70 0 18-6 32-14 42H82c-8-10-14-24-14-42 0-32 24-46 18-70z" fill="#c0623c"/>
    <ellipse cx="100" cy="24" rx="14" ry="3" fill="#8f4326"/>
    <path d="M69 102q31 9 62 0M71 112q29 9 58 0" fill="none" stroke="#f3dcc0" stroke-width="2.5"/>${drawHighlight('M86 64q-8 12-9 26')}`,
  'milk-jug': `${drawHandle('M118 62c36-2 32 44 8 48', '#b96f78')}
    <path d="M58 44q34 8 62 2c-4 26 12 40 12 66q0 24-20 24H84q-20 0-20-24c0-26 18-44-6-68z" fill="#d9919a"/>${drawHighlight('M80 84q-6 14-6 28')}`,
  'herb-planter': `<g fill="#5c9460"><path d="M100 80C84 60 88 34 102 20c12 18 12 42-2 60z"/>
    <path d="M96 82C74 78 60 62 58 42c22 4 36 18 38 40z" fill="#47794e"/>
    <path d="M104 82c2-20 16-34 38-36-2 20-16 32-38 36z" fill="#77ad72"/></g>
    <path d="M66 80h68l-8 50H74z" fill="#57616e"/><rect x="62" y="76" width="76" height="12" rx="4" fill="#6b7685"/>
    <rect x="64" y="128" width="72" height="8" rx="4" fill="${CLAY_COLOR}"/>`,
  'dinner-plate': `<circle cx="100" cy="82" r="54" fill="#66788a"/><circle cx="100" cy="82" r="46" fill="#fbf8f1"/>
    <circle cx="100" cy="82" r="32" fill="#ece5d6"/>`,
};

export const renderProductImage = (id: ProductId): HtmlEscapedString =>
  raw(`<svg class="art" data-art="${id}" viewBox="0 0 200 160" aria-hidden="true">
    <ellipse cx="100" cy="137" rx="52" ry="5" opacity=".12"/>${DRAWINGS[id]}</svg>`);

export const FAVICON_SVG = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="48 36 116 116">${DRAWINGS['blue-mug']}</svg>`;
