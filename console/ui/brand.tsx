import type { JSX } from 'preact';
import logo from './logo.svg';

export const Brand = (): JSX.Element => (
  <span class="brand">
    <img src={logo} alt="" width="22" height="22" />
    Syncanix
  </span>
);
