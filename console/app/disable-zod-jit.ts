import { z } from 'zod';

// The Content-Security-Policy forbids eval, which zod probes when it creates a schema. Import this module first.
z.config({ jitless: true });
