// Entry module of the lazy chunk for the command menu and command-mode offers.
import callsCss from '../calls/calls.css?inline';
import formCss from '../forms/form.css?inline';
import commandsCss from './commands.css?inline';

export { default as english } from '../texts/en-calls.ts';
export { CommandMenu } from './menu.tsx';
export { Offers } from './offers.tsx';
export const css = [callsCss, formCss, commandsCss];
