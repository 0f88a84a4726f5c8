// Selects the parts of the settings and of a conversation that can make an address known.
import type { Settings } from '../../../protocol/admin/settings.ts';
import { READ_RESULT_TOOL_NAME } from '../../../protocol/results/model-text.ts';
import { getResultModelText } from '../calls/call-result.ts';
import type { Call } from '../calls/call.ts';
import type { Entry } from '../entries.ts';
import { ModelInput } from './echo.ts';
import type { AddressSources } from './known-address.ts';
import { SourceText } from './source-text.ts';

/** While `allowedOrigins` is empty, any loopback origin may use the widget, but only the page's is the site's own. */
export function listSiteOrigins({ allowedOrigins }: Settings, pageUrl: string | undefined): string[] {
  const pageOrigin = URL.parse(pageUrl ?? '')?.origin;
  return allowedOrigins.length || !pageOrigin ? allowedOrigins : [pageOrigin];
}

export function collectSources(
  settings: Settings,
  pageUrl: string | undefined,
  rows: { entries: Entry[]; calls: Call[] } = { entries: [], calls: [] },
): AddressSources {
  const { instructions, greeting, suggestions } = settings.assistant;
  const sources: AddressSources = {
    siteOrigins: listSiteOrigins(settings, pageUrl),
    visitorTexts: [],
    settingTexts: [new SourceText([instructions, greeting, ...suggestions].join('\n'))],
    results: [],
    modelInputs: [],
  };

  function addEntry(entry: Entry): void {
    if (entry.type === 'visitor') sources.visitorTexts.push(new SourceText(entry.text));
    if (entry.type !== 'assistant') return;
    // Of the built-in tools, only `read-result` returns a tool's data. It has no time, so only `seq` orders it.
    for (const part of entry.parts) {
      if (part.type !== 'tool' || part.name !== READ_RESULT_TOOL_NAME || !part.inlineResult?.isSuccess)
        continue;
      sources.modelInputs.push({ seq: entry.seq, time: Infinity, input: new ModelInput(part.input, false) });
      sources.results.push({ seq: entry.seq, time: 0, text: new SourceText(part.inlineResult.text) });
    }
  }

  function addCall(call: Call): void {
    const { seq, via, argsJson, proposedArgsJson = argsJson } = call;
    if (via === 'preview') return;
    if (via === 'command') sources.visitorTexts.push(new SourceText(argsJson));
    else {
      // An edit may have removed the warning about the proposed arguments.
      const hasOnlyKnownAddresses = via === 'model' && !call.addressWarning && !call.proposedArgsJson;
      const input = new ModelInput(proposedArgsJson, hasOnlyKnownAddresses);
      sources.modelInputs.push({ seq, time: call.createdAt, input });
    }
    // Only the part that the model got: it has no honest way to know an address in the rest.
    const modelText = getResultModelText(call);
    const time = Date.parse(call.transitions.at(-1)!.at);
    if (modelText) sources.results.push({ seq, time, text: new SourceText(modelText) });
  }

  for (const row of [...rows.entries, ...rows.calls].sort((a, b) => b.seq - a.seq))
    if ('type' in row) addEntry(row);
    else addCall(row);
  return sources;
}
