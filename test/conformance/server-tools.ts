const READ_TOOL = { permission: 'read' };
/** Its confirmation is an elicitation, which is the only input that /mcp requests from a client. */
const WRITE_TOOL = { permission: 'write' };

/** The catalog tools that the suite's scenarios call, by name. */
export const SERVER_TOOLS: Record<string, object> = {
  test_simple_text: READ_TOOL,
  test_error_handling: READ_TOOL,
  test_logging_tool: READ_TOOL,
  test_streaming_elicitation: WRITE_TOOL,
  test_input_required_result_elicitation: WRITE_TOOL,
  test_input_required_result_request_state: WRITE_TOOL,
  test_input_required_result_tampered_state: WRITE_TOOL,
  test_input_required_result_capabilities: WRITE_TOOL,
  test_custom_headers: {
    ...READ_TOOL,
    inputSchema: { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } },
  },
  json_schema_2020_12_tool: {
    ...READ_TOOL,
    // Parsed from text, since an object literal with `then` is a lint error.
    inputSchema: JSON.parse(`{
      "$schema": "https://json-schema.org/draft/2020-12/schema",
      "type": "object",
      "$defs": { "address": { "$anchor": "addressDef", "type": "object", "properties": { "city": { "type": "string" } } } },
      "properties": {
        "name": { "type": "string" },
        "address": { "$ref": "#/$defs/address" },
        "contactMethod": { "type": "string", "enum": ["phone", "email"] },
        "phone": { "type": "string" },
        "email": { "type": "string" }
      },
      "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
      "if": { "properties": { "contactMethod": { "const": "phone" } }, "required": ["contactMethod"] },
      "then": { "required": ["phone"] },
      "else": { "required": ["email"] },
      "additionalProperties": false
    }`),
  },
};
