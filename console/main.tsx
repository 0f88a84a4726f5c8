import './app/disable-zod-jit.ts';
import './styles/base.css';
import './styles/buttons.css';
import './styles/forms.css';
import './styles/switch.css';
import './styles/surfaces.css';
import './styles/tables.css';
import './styles/details.css';
import './styles/checklist.css';
import './styles/folded.css';
import { render } from 'preact';
import { App } from './app/app.tsx';
import { startRouter } from './state/router.ts';

startRouter();
render(<App />, document.getElementById('console')!);
