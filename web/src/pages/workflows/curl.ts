import type { Schemas } from "../../api/client";

const sample = `'{"hello": "world"}'`;

function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Shell commands that call a webhook as its check demands. */
export function curlExample(url: string, webhook: Schemas["WebhookTrigger"], secret: string): string {
  const { auth, header, algorithm = "sha256", encoding, prefix = "" } = webhook;
  const curl = (proof: string | undefined, body: string) =>
    [`curl ${quoted(url)}`, proof && `-H ${proof}`, "-H 'Content-Type: application/json'", `-d ${body}`]
      .filter(Boolean)
      .join(" \\\n  ");
  if (auth === "none") return curl(undefined, sample);
  if (auth === "secret") return curl(quoted(`${header ? `${header}:` : "Authorization: Bearer"} ${secret}`), sample);

  const written = encoding === "base64" ? "-binary | openssl base64 -A" : "-r | cut -d' ' -f1";
  const sign = (text: string) =>
    `signature=$(printf %s "${text}" | openssl dgst -${algorithm} -hmac ${quoted(secret)} ${written})`;
  const lines =
    auth === "stripe"
      ? ["time=$(date +%s)", sign("$time.$body"), curl(`"${header}: t=$time,v1=$signature"`, `"$body"`)]
      : [sign("$body"), curl(`${quoted(`${header}: ${prefix}`)}"$signature"`, `"$body"`)];
  return [`body=${sample}`, ...lines].join("\n");
}
