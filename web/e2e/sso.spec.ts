import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, expectAccessible, test } from "./support";

/** A provider that turns everyone away. The Go tests sign in at a real one. */
async function refusingProvider() {
  const server = createServer((request, reply) => {
    const { pathname, searchParams } = new URL(request.url ?? "", issuer);
    if (pathname !== "/authorize")
      return reply.end(JSON.stringify({ issuer, authorization_endpoint: `${issuer}/authorize` }));
    const answer = {
      state: searchParams.get("state") ?? "",
      error: "access_denied",
      error_description: "Not <b>you</b>",
    };
    return reply
      .writeHead(302, { Location: `${searchParams.get("redirect_uri")}?${new URLSearchParams(answer)}` })
      .end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const issuer: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return issuer;
}

test("the sign-in page offers the provider, says why it refused, and keeps passwords", async ({ page, ownServer }) => {
  const issuer = await refusingProvider();
  const { url } = await ownServer("--oidc-issuer", issuer, "--oidc-client-id", "looptrail", "--oidc-name", "Acme");
  await page.goto(url);
  await expect(page.getByRole("button", { name: "Continue with Acme" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toHaveText("Acme did not sign you in: Not <b>you</b>.");

  await page.getByRole("button", { name: "Use a password instead" }).click();
  await expect(page.getByLabel("User name or e-mail address")).toBeFocused();
  await expectAccessible(page);
});
