"""Calls block until their events are durable, so an event loop hands them to threads."""

import asyncio

from specharness import Ledger, Requirement

REVIEWED = Requirement(
    "reviewed",
    "A draft is published only after review.",
    inputs=["draft"],
    providers=["reviewer"],
    blocks="publish",
)


async def review(draft: str) -> bool:
    await asyncio.sleep(0.01)  # Where a program would call a service.
    return "TODO" not in draft


async def publish(ledger: Ledger, id: str, draft: str) -> str:
    run = await asyncio.to_thread(ledger.start, id, [REVIEWED])
    await asyncio.to_thread(run.observe, {"draft": draft})
    passed = await review(draft)
    await asyncio.to_thread(run.submit, "reviewed", "reviewer", passed=passed, saw={"draft": draft})
    answer = await asyncio.to_thread(run.agent("writer").propose, "publish")
    return f"{id}: {answer.decision}"


async def main() -> None:
    drafts = {"notes": "All done.", "guide": "TODO: write it."}
    with Ledger() as ledger:
        for line in await asyncio.gather(*(publish(ledger, *draft) for draft in drafts.items())):
            print(line)


asyncio.run(main())
