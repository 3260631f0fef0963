# An agent is a Loop Back around an `ai` step: each turn is a pass, and each tool call an item of that pass.
#
# It needs the connections `openai` and `shop`.
name: agent
title: Support agent
run_title: ${{ trigger.question }}

trigger:
  type: manual
  fields:
    - {name: question, type: text, required: true}

vars:
  messages:
    - role: user
      content: ${{ trigger.question }}

steps:
  - id: think
    type: ai
    title: Ask the model
    with:
      connection: openai
      model: gpt-4o-mini
      system: You answer customers' questions about their orders. Use the tools, and do not guess.
      messages: ${{ vars.messages }}
      tools:
        - name: get_order
          description: Gives an order's status and what is in it.
          parameters: {type: object, required: [id], properties: {id: {type: string}}}
        - name: get_stock
          description: Gives how many of a product are in stock.
          parameters: {type: object, required: [sku], properties: {sku: {type: string}}}

  - id: each_call
    type: loop_over
    title: Use each tool
    items: steps.think.output.tool_calls
    label: ${{ item.name }}
    steps:
      # The model is told of a failure too, and can try something else.
      - id: order
        type: http
        title: Look up the order
        if: item.name == "get_order"
        on_error: continue
        with:
          connection: shop
          url: /orders/${{ item.arguments.id }}
      - id: stock
        type: http
        title: Look up the stock
        if: item.name == "get_stock"
        on_error: continue
        with:
          connection: shop
          url: /stock/${{ item.arguments.sku }}
    output:
      role: tool
      tool_call_id: ${{ item.id }}
      content: ${{ steps.order.error ?? steps.stock.error ?? steps.order.output?.body ?? steps.stock.output?.body }}

  - id: remember
    type: set
    title: Add to the conversation
    with:
      messages: ${{ concat(vars.messages, steps.think.output.messages, steps.each_call.output.results) }}

  - id: next_turn
    type: loop_back
    title: Go on until it has answered
    if: len(steps.think.output.tool_calls) > 0
    to: think
    max: 10

output:
  answer: ${{ steps.think.output.text }}
  turns: ${{ pass }}
