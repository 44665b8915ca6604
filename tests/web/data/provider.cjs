// npm's oidc-provider on a free port of loopback. It prints its issuer, and then reads its one client's redirect
// address from standard input. Its sign-in form takes a person's claims as JSON, and believes them.
const { createServer } = require("node:http");
const { once } = require("node:events");

async function main() {
  const { default: Provider } = await import(require.resolve("oidc-provider"));
  let provider, answer;
  const people = new Map();

  async function interact(request, response) {
    const typed = new URL(request.url, issuer).searchParams.get("claims");
    if (typed === null) {
      response.setHeader("Content-Type", "text/html");
      return response.end('<link rel="icon" href="data:,"><form><input name="claims"><button>Allow</button></form>');
    }
    if (!typed) return provider.interactionFinished(request, response, { error: "access_denied" });
    const claims = JSON.parse(typed);
    people.set(claims.sub, claims);
    const grant = new provider.Grant({ accountId: claims.sub, clientId: "judge" });
    grant.addOIDCScope("openid email profile");
    const result = { login: { accountId: claims.sub }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  const server = createServer((request, response) => {
    if (!provider) return response.writeHead(503).end();
    return request.url.startsWith("/interaction/") ? interact(request, response) : answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  console.log(issuer);

  const [line] = await once(process.stdin, "data");
  provider = new Provider(issuer, {
    clients: [{ client_id: "judge", client_secret: process.argv[2], redirect_uris: [String(line).trim()] }],
    claims: { email: ["email", "email_verified", "xms_edov"], profile: ["preferred_username"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => people.get(sub) }),
  });
  answer = provider.callback();
  console.log("ready");
}

main();
