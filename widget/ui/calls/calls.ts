// Entry module of the lazy chunk for call cards, confirmation dialogs and notices.
import callsCss from './calls.css?inline';
import valuesCss from './values.css?inline';

export const css = [callsCss, valuesCss];
export { CallCard } from './card.tsx';
export { Confirmations } from './confirmations.tsx';
export { NoticeRow } from '../notices/notice-row.tsx';
export { default as english } from '../texts/en-calls.ts';
