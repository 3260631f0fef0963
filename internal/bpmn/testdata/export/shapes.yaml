# Each of these is drawn in a way that no example is.
name: failures
title: Failures and timeouts
trigger: {type: schedule, every: 6h}
steps:
  - {id: fetch, type: http, title: Fetch the orders, timeout: 30s, on_error: apologise, with: {url: "https://example.com/orders"}}
  - {id: paid, type: wait_for_event, title: Payment, timeout: 7d, with: {event: order.paid}}
  - {id: rest, type: wait, title: Let it settle, on_error: continue, with: {for: "${{ steps.paid.output.data.delay }}"}}
  - {id: ship, type: call, title: Ship, with: {workflow: 3pl}}
  - {id: again, type: loop_back, title: More to ship?, if: steps.ship.output.more, to: ship, max: 5, on_error: apologise, next: end}
  - {id: apologise, type: emit, title: Say that it failed, with: {type: order.failed}}
  - {id: give_up, type: fail, title: Give up, with: {message: It failed}}
---
name: 3pl
title: Races and routes
trigger: {type: webhook}
steps:
  - id: quotes
    type: split
    title: First quote wins
    join: any
    timeout: 1h
    branches:
      - id: air
        when: trigger.body.urgent
        steps: [{id: ask_air, type: http, title: Ask the airline, with: {url: "https://example.com/air"}}]
      - id: sea
        steps: [{id: booked, type: wait_for_event, title: A ship is free, with: {event: ship.free}}]
  - id: size
    type: conditional_split
    title: How heavy?
    branches:
      - {id: nothing, when: trigger.body.kilos == 0, next: end}
      - id: heavy
        when: trigger.body.kilos > 100
        steps:
          - {id: crate, type: task, title: Build a crate that will stand a long journey over the sea in winter, with: {title: Crate, decisions: [done]}}
      - id: light
        steps:
          - {id: pause, type: wait, title: Until the van comes, with: {until: "2031-05-17T09:30:00Z"}}
  - id: label
    type: loop_over
    title: Label each box
    items: [front, back]
    concurrency: 1
    on_error: continue
    steps: [{id: print, type: set, if: index == 0, with: {printed: true}}]
