# Ships orders: each order's lines are picked in rounds (passes, inside items, inside items), while
# the paperwork goes on in parallel. One line is out of stock, which its order tolerates.
#
#   looptrail run examples/nested-loops.yaml
name: nested-loops
title: Ship the day's orders

trigger:
  type: manual
  fields:
    - {name: cart, type: number, default: 10, description: How many units a picker carries at once.}

vars:
  orders:
    - id: A-1001
      lines: [{sku: bolts, units: 8, stock: 500}]
    - id: A-1002
      express: true
      lines: [{sku: hinges, units: 25, stock: 40}, {sku: brackets, units: 6, stock: 0}]

steps:
  - id: each_order
    type: loop_over
    title: Ship each order
    items: vars.orders
    as: order # inside the inner loop, `item` is the line
    label: ${{ order.id }}
    steps:
      - id: prepare
        type: split
        title: Prepare
        branches:
          - id: warehouse
            steps:
              - id: each_line
                type: loop_over
                title: Pick each line
                items: order.lines
                label: ${{ item.sku }}
                tolerate: 1
                steps:
                  - id: check_stock
                    type: fail
                    title: Stop if short
                    if: item.stock < item.units
                    with:
                      code: out_of_stock
                      message: ${{ order.id }} needs ${{ item.units }} ${{ item.sku }}, and there are ${{ item.stock }}
                  - id: pick
                    type: set
                    title: Fill the cart
                    with:
                      picked: ${{ min(pass * trigger.cart, item.units) }} # each item counts its own passes
                  - id: pick_more
                    type: loop_back
                    title: Go back for more
                    if: vars.picked < item.units
                    to: pick
                    max: 50
          - id: courier
            when: order.express == true
            steps:
              - {id: book, type: set, title: Book a courier, with: {carrier: courier}}
          - id: post
            when: order.express != true
            steps:
              - {id: frank, type: set, title: Print the postage, with: {carrier: post}}
    output:
      order: ${{ order.id }}
      carrier: ${{ vars.carrier }}
      missing: ${{ map(steps.each_line.output.errors, .label) }}

output: ${{ steps.each_order.output.results }}
